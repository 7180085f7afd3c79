// Runs the observer's calls, and reports the lifecycle events of all calls.
import { endCall, enterCall } from "../probe/call-effects.js";
import { flush, onFlush, send } from "./channel.js";
import { Map, now, Promise, postTask, removePrototype, stringify } from "./natives.js";
import { reportNotice } from "./report.js";
import { tools } from "./tools.js";
import { describeError, MAX_VALUE_LENGTH, toJson } from "./values.js";

/**
 * @typedef {import("./channel.js").Message} Message
 * @typedef {object} Call
 * @property {import("../agent.js").CallHandle} [handle]
 * @property {string} [reply] Its events so far as JSON, while they can still travel in the reply.
 * @property {boolean} [started]
 * @property {boolean} [filled]
 * @property {boolean} [cancelled]
 */

/** Limits progress events and the events of the page's own calls. Stated in docs/limits.md. */
const MAX_EVENTS_PER_BATCH = 10_000;
const MAX_REPLY_MICROTASKS = 10;
let batchEventCount = 0;
onFlush(() => {
  batchEventCount = 0;
});

/** @type {Map<string, Call>} */
const calls = new Map();

/** The start of each input that is too long for one command. @type {Map<string, string>} */
const inputPrefixes = new Map();

/** @param {{callId: string, chunk: string, deadline: number}} request */
export function appendInput({ callId, chunk, deadline }) {
  const prefix = inputPrefixes.get(callId) ?? "";
  inputPrefixes.set(callId, prefix + chunk);
  if (!prefix)
    postTask(() => inputPrefixes.delete(callId), deadline > now() ? deadline - now() + 1 : 0);
}

/** @param {Call | undefined} call @param {Message} message */
function emit(call, message) {
  if (call?.reply === undefined) send(message);
  else call.reply += `${call.reply && ","}${stringify(removePrototype(message))}`;
}

const toFiniteNumber = (/** @type {unknown} */ value) =>
  typeof value === "number" && value - value === 0 ? value : undefined;

/** @type {import("../agent.js").Watcher["onLifecycleEvent"]} */
export function reportLifecycle(name, detail) {
  const call = calls.get(detail.callId);
  if ((!call || name === "toolprogress") && ++batchEventCount > MAX_EVENTS_PER_BATCH) {
    return reportNotice(
      "limit-exceeded",
      `Over ${MAX_EVENTS_PER_BATCH} call events came at once; some are lost.`,
    );
  }
  emit(call, {
    type: "lifecycle",
    name,
    callId: detail.callId,
    toolName: detail.toolName,
    progress: toFiniteNumber(detail.progress),
    total: toFiniteNumber(detail.total),
    message: typeof detail.message === "string" ? detail.message : undefined,
    duration: toFiniteNumber(detail.duration),
    error: name === "toolerror" ? describeError(detail.error) : undefined,
    // Python has the values of its own calls.
    arguments: call ? undefined : toJson(detail.arguments),
    result: call ? undefined : toJson(detail.result),
    agentInfo: call ? undefined : toJson(detail.agentInfo),
  });
}

/** @param {import("../agent.js").Outcome} outcome */
function describeOutcome(outcome) {
  if (outcome.status === "error") return { status: "error", error: describeError(outcome.error) };
  if (outcome.status !== "completed") return outcome;
  if ((outcome.json?.length ?? 0) <= MAX_VALUE_LENGTH) {
    return { status: "completed", result: outcome.json };
  }
  const message = `The tool ran, but its result is over ${MAX_VALUE_LENGTH} characters of JSON.`;
  return { status: "error", error: removePrototype({ name: "LimitError", message }) };
}

/** @param {HTMLFormElement} form */
function serializeFormValues(form) {
  /** @type {Record<string, unknown>} */
  const values = removePrototype({});
  const data = new FormData(form);
  for (const name of data.keys()) {
    const texts = data.getAll(name).filter((value) => typeof value === "string");
    if (texts.length) values[name] = texts.length > 1 ? removePrototype(texts) : texts[0];
  }
  return stringify(values);
}

/**
 * Resolves when the call or the current task ends, so that a short call takes one round trip.
 * @param {import("../agent.js").Agent} agent
 * @param {{callId: string, name: string, toolId: number, inputSchema: string | null, input: string,
 *   agentInfo: unknown, deadline: number, detached: boolean, allowedSockets: string[] | null}} request
 * @returns {Promise<string>}
 */
export function runCall(agent, request) {
  const { callId } = request;
  const input = (inputPrefixes.get(callId) ?? "") + request.input;
  inputPrefixes.delete(callId);
  /** @type {Call} */
  const call = { reply: "" };
  const context = { callId, effectCount: 0, allowedSockets: request.allowedSockets };
  const { promise, resolve } = Promise.withResolvers();
  const reply = () => {
    const events = call.reply;
    if (events === undefined) return;
    call.reply = undefined;
    resolve(`{"batches":${flush()},"events":[${events}]}`);
  };
  /** @param {{status: string}} outcome */
  const end = (outcome) => {
    calls.delete(callId);
    endCall(context);
    const isExpired = outcome.status === "cancelled" && !call.filled && now() >= request.deadline;
    const status = isExpired ? "timeout" : outcome.status;
    emit(call, { type: "call-ended", callId, started: !!call.started, ...outcome, status });
    reply();
  };
  // A command that timed out in Python still arrives once a busy page is free again.
  const mayRun = () => !call.cancelled && now() < request.deadline;
  const start = () => {
    const tool = tools.findMatching(request.name, request.toolId, request.inputSchema);
    if (!mayRun()) return end({ status: "cancelled" });
    if (!tool) return end({ status: "missing" });
    call.handle = agent.call(tool, input, {
      callId,
      agentInfo: request.agentInfo,
      mayStart() {
        call.started = mayRun();
        if (call.started) enterCall(context);
        return call.started;
      },
      onAwaitingSubmit(form) {
        call.filled = true;
        emit(call, { type: "form-filled", callId, values: serializeFormValues(form) });
      },
      onEnd: (outcome) => end(describeOutcome(outcome)),
    });
  };

  calls.set(callId, call);
  if (request.detached) {
    reply();
    postTask(start);
    // Python may not be waiting when the deadline comes.
    const remainingMs = request.deadline - now();
    postTask(() => call.filled || cancelCall(callId), remainingMs > 0 ? remainingMs + 1 : 0);
  } else {
    start();
    replyAfterMicrotasks(call, reply);
  }
  return promise;
}

/** Avoids a task for a call that ends within a few microtasks. @param {Call} call @param {() => void} reply */
async function replyAfterMicrotasks(call, reply) {
  for (
    let microtaskCount = 0;
    microtaskCount < MAX_REPLY_MICROTASKS && call.reply !== undefined;
    microtaskCount++
  )
    await null;
  if (call.reply !== undefined) postTask(reply);
}

/** @param {string} callId */
export function cancelCall(callId) {
  const call = calls.get(callId);
  if (!call) return;
  call.cancelled = true;
  call.handle?.cancel();
}

/** @param {string} callId */
export const submitCall = (callId) => calls.get(callId)?.handle?.submit();

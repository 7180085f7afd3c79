/** @import { LifecycleType, Outcome } from "../agent.js" */
/** @import { FireOptions } from "./lifecycle-event.js" */
/** @import { Call, Caller, DocumentState } from "../types.js" */

import { throwTypeError } from "../api/convert.js";
import { AbortController, isObject, now, parse, String } from "../builtins.js";
import { createCallError, markPlatformError } from "../errors.js";
import { toJson } from "../to-json.js";
import { createUniqueId } from "../unique-id.js";
import { fireLifecycleEvent } from "./lifecycle-event.js";

/** @param {unknown} result */
function serializeResult(result) {
  try {
    if (typeof result === "symbol") throwTypeError("result", "JSON");
    return typeof result === "bigint" ? String(result) : toJson(result);
  } catch (error) {
    throw isObject(error) ? markPlatformError(error, "OperationError") : error;
  }
}

/**
 * Runs the lifecycle of one call, on either engine and for any caller.
 * @param {DocumentState} state
 * @param {string} toolName
 * @param {string} inputJson
 * @param {Caller} caller
 * @param {(call: Call) => void} [run] Replaces the tool's own `run`.
 * @returns {Call}
 */
export function startCall(state, toolName, inputJson, caller, run) {
  const { callId = createUniqueId(), agentInfo = null } = caller;
  const controller = new AbortController();
  let startTime = now();

  /** @type {(type: LifecycleType, detail?: object, options?: FireOptions) => boolean} */
  const fire = (type, detail, options) =>
    fireLifecycleEvent(state, type, { toolName, callId, ...detail }, options);

  /** @type {(type: LifecycleType, outcome: Outcome, detail?: object, text?: string, trusted?: Event) => boolean} */
  const finish = (type, outcome, detail, text, trusted) => {
    if (call.ended || (call.signal.aborted && type !== "toolcancel")) return false;
    call.ended = true;
    if (type === "toolcancel") controller.abort();
    fire(type, detail && { ...detail, duration: now() - startTime }, { trusted });
    caller.onEnd?.(outcome, text);
    WATCHED: call.onEnd?.(outcome, text);
    return true;
  };

  const veto = () => finish("toolcancel", { status: "vetoed" });

  /** @type {Call} */
  const call = {
    inputJson,
    caller,
    signal: controller.signal,
    begin() {
      WATCHED: if (!call.ended && caller.mayStart?.() === false) call.cancel();
      if (!call.ended) fire("toolexecuting");
      startTime = now();
      return !call.ended;
    },
    activate: (trusted) => !call.ended && fire("toolactivated", {}, { trusted }),
    reportProgress(report) {
      const { progress, total, message } = report ?? {};
      if (!call.ended && !call.signal.aborted) fire("toolprogress", { progress, total, message });
    },
    async settle(pending) {
      try {
        const result = await pending;
        const json = serializeResult(result);
        const text = String(isObject(result) ? json : result);
        finish("toolcomplete", { status: "completed", json }, { result }, text);
      } catch (error) {
        call.fail(error);
      }
    },
    abort: () => call.ended || controller.abort(),
    completeSubmission: () => finish("toolcomplete", { status: "submitted" }, { result: null }),
    fail: (error) => finish("toolerror", { status: "error", error }, { error }),
    cancel: (trusted) =>
      finish("toolcancel", { status: "cancelled" }, undefined, undefined, trusted),
  };

  // The tool is looked up after consent, because showing a dialog can make a page register it again.
  const runTool = () => {
    if (call.ended) return;
    const runner = run ?? state.tools.get(toolName)?.run;
    if (runner) runner(call);
    else call.fail(createCallError("NotFoundError"));
  };

  let pendingConsentCount = 0;
  /** @param {unknown} consent */
  const onWait = async (consent) => {
    pendingConsentCount++;
    try {
      if ((await consent) === false) veto();
    } catch {
      veto();
    }
    if (!--pendingConsentCount) runTool();
  };

  if (!fire("toolwillexecute", { arguments: parse(inputJson), agentInfo }, { onWait })) veto();
  else if (!pendingConsentCount) runTool();
  return call;
}

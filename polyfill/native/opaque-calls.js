// Calls, started in this document, of opaque tools: those whose callback only the browser can run.
// They are forms, and script tools that did not come through our `registerTool`.
/** @import { Call, Caller, DocumentState, Tool } from "../types.js" */
import { convertExecuteOptions, convertObject } from "../api/convert.js";
import { rejectOnThrow, wrapMethod } from "../api/expose.js";
import { onAbort, Promise } from "../builtins.js";
import { startCall } from "../calls/start-call.js";
import { createFailure } from "../errors.js";
import { awaitSubmit } from "../forms/run-form.js";
import { openSession } from "../forms/session.js";
import { getToolName } from "../forms/tracker.js";
import { getContextState } from "../state.js";
import { queueTask } from "../tasks.js";
import { toObjectJson } from "../to-json.js";
import { nativePrototype } from "./browser.js";
import { getItemWindow } from "./listing.js";
import { findRequest, markStarted, requestCall } from "./requests.js";

/** How many native `toolcancel` events are still to come for calls that have already fired one. */
let pendingCancelCount = 0;

export const consumeDuplicateCancel = () => pendingCancelCount && pendingCancelCount--;

/** Whether the browser may still be running a call that started here. @param {HTMLFormElement} form */
export const isRequested = (form) => pendingCancelCount || findRequest(getToolName(form));

/**
 * Runs a page's call inside the lifecycle. The page receives the browser's own result or error.
 * @param {DocumentState} state
 * @param {Function} executeNatively
 * @param {any[]} args The arguments of `executeTool`.
 */
function executeOpaqueTool(state, executeNatively, [item, input = {}, options]) {
  convertObject(input, "input");
  const { signal } = convertExecuteOptions(options, "options");
  const inputJson = toObjectJson(input, "input");
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let isForwarded = false;
    /** @type {Caller} */
    const caller = {
      executeNatively(input, signal) {
        isForwarded = true;
        const result = executeNatively(item, input, { signal });
        result.then(resolve, reject);
        return result;
      },
      onEnd: () => isForwarded || reject(createFailure("OperationError")),
    };
    /** @type {Call} */
    let call;
    queueTask(() => {
      call = startCall(state, item.name, inputJson, caller);
    });
    onAbort(signal, () => {
      reject(signal?.reason);
      queueTask(() => call.cancel());
    });
  });
}

/** An opaque tool has no callback to wrap, so the lifecycle starts in `executeTool`. */
export function wrapExecuteTool() {
  wrapMethod(nativePrototype, "executeTool", (execute, context, args) =>
    rejectOnThrow(() => {
      const state = getContextState(context);
      const [item] = args;
      return getItemWindow(item) === window && state.tools.get(item.name)?.signature
        ? executeOpaqueTool(state, execute, args)
        : execute(...args);
    }),
  );
}

/** @param {DocumentState} state @param {Tool} tool @param {Call} call */
export function runOpaque(state, { name, form }, call) {
  if (!call.begin()) return;
  if (form) openSession(form, call);
  requestCall(state, name, call, form);
}

/**
 * Returns whether the event's call is still pending, or undefined if it did not start here.
 * @param {Event & {toolName: string}} event
 * @param {HTMLFormElement} [form]
 */
export function onRequestActivated(event, form) {
  const request = findRequest(event.toolName);
  if (!request) return;
  const { call, controller } = request;
  markStarted(request);
  // The abort is forwarded only now, because the browser starts a call even if it is aborted first.
  const abort = () => {
    pendingCancelCount++;
    controller.abort();
  };
  if (call.signal.aborted) abort();
  else onAbort(call.signal, abort);
  const isPending = call.activate(event);
  if (form) awaitSubmit(call, form);
  return isPending;
}

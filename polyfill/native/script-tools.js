// Registers a page's tools with the browser, wrapping each callback in the lifecycle.
/** @import { Call, DocumentState, OnEnd } from "../types.js" */
import { assign, onAbort, Promise } from "../builtins.js";
import { runCallback } from "../calls/run-callback.js";
import { startCall } from "../calls/start-call.js";
import { queueTask } from "../tasks.js";
import { toJson } from "../to-json.js";
import { readRegistration } from "../tools/script-tool.js";
import { watcher } from "../watcher.js";
import { claimNextEvent } from "./events.js";
import { registerMirrored } from "./mirror.js";
import { findRequest, markStarted } from "./requests.js";

/**
 * Returns an `onEnd` that settles the promise of a callback that the browser is running.
 * @type {(resolve: (text?: string) => void, reject: (reason: unknown) => void) => OnEnd}
 */
export const settleCallback = (resolve, reject) => (outcome, text) =>
  outcome.status === "completed"
    ? resolve(text)
    : reject("error" in outcome ? outcome.error : outcome.status);

/**
 * The callback that the browser runs instead of the page's `execute`.
 * @param {DocumentState} state
 * @param {string} name
 * @param {Function} execute
 * @returns {(input: object, options: {signal: AbortSignal}) => Promise<unknown>}
 */
export const wrapCallback =
  (state, name, execute) =>
  (input, { signal }) =>
    new Promise((resolve, reject) => {
      /** @type {((trusted: Event) => unknown) | undefined} */
      let onActivated;
      let isDeferred = false;
      /** Settles in a later task, because microtasks run between the event's listeners. @param {Call} call */
      const run = (call) =>
        runCallback(call, execute, (settle) => {
          queueTask(settle);
          onActivated = call.activate;
          if (isDeferred) call.activate();
        });

      const onEnd = settleCallback(resolve, reject);
      const inputJson = /** @type {string} */ (toJson(input));
      /** @type {Call | undefined} */
      let call;
      WATCHED: {
        const request = findRequest(name, inputJson);
        call = request && markStarted(request);
        if (call?.ended) onEnd({ status: "cancelled" });
        else if (call) run(assign(call, { onEnd }));
      }
      const { abort, cancel } = call ?? startCall(state, name, inputJson, { onEnd }, run);
      isDeferred = true;
      claimNextEvent((trusted) => onActivated?.(trusted));
      onAbort(signal, () => {
        claimNextEvent(cancel);
        // Before the event, as in Chromium, which crashes if the frame is removed during it.
        abort();
      });
    });

/**
 * @param {DocumentState} state
 * @param {(tool: object, options: object) => Promise<void>} register The browser's method.
 * @param {unknown[]} args
 */
export function registerNatively(state, register, [definition, options]) {
  const registration = readRegistration(state, definition, options);
  const execute = wrapCallback(state, registration.name, registration.execute);
  WATCHED: if (watcher) {
    return registerMirrored(state, registration, (changes) =>
      register({ ...registration, execute, ...changes }, registration),
    );
  }
  return register({ ...registration, execute }, registration);
}

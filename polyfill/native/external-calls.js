// Calls of forms that start in another document or in the browser's own agent. Such a call is
// first observable when the form is already filled.
/** @import { Call } from "../types.js" */
import { fromEntries, stringify } from "../builtins.js";
import { startCall } from "../calls/start-call.js";
import { getActiveSession, onSubmit, openSession } from "../forms/session.js";
import { findFormByName, getToolName, hasAutoSubmit } from "../forms/tracker.js";
import { getCurrentState } from "../state.js";
import { claimNextEvent } from "./events.js";
import { consumeDuplicateCancel, isRequested, onRequestActivated } from "./opaque-calls.js";

/**
 * The browser does not expose the input, so the form's values are used instead.
 * @param {HTMLFormElement} form
 * @param {(call: Call) => void} run
 */
function startExternalCall(form, run) {
  const values = stringify(fromEntries(new FormData(form)));
  const call = startCall(getCurrentState(), getToolName(form), values, {}, run);
  openSession(form, call);
  return call;
}

/** @param {SubmitEvent & {agentInvoked: boolean, target: HTMLFormElement}} event */
export function onNativeSubmit(event) {
  const form = event.target;
  WATCHED: if (isRequested(form)) return;
  if (!event.agentInvoked || getActiveSession(form)) return;
  let isAllowed;
  const call = startExternalCall(form, (call) => {
    isAllowed = call.begin();
  });
  if (isAllowed) return onSubmit(event);
  // The event cannot wait for deferred consent.
  call.cancel();
  if (hasAutoSubmit(form)) claimNextEvent(() => false);
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event & {toolName: string}} event */
export function onFormActivated(event) {
  const form = findFormByName(event.toolName);
  WATCHED: {
    const isPending = onRequestActivated(event, form);
    if (isPending !== undefined) return isPending;
  }
  if (!form) return true;
  const session = getActiveSession(form);
  // An automatic form has been submitted by now, unless the browser refused the input.
  if (hasAutoSubmit(form)) return !session?.submitting || session.call.activate(event);
  return startExternalCall(form, (call) => call.begin()).activate(event);
}

/** @param {Event & {toolName: string}} event */
export function onFormCancel(event) {
  WATCHED: if (consumeDuplicateCancel()) return false;
  const form = findFormByName(event.toolName);
  return !form || getActiveSession(form)?.call.cancel(event);
}

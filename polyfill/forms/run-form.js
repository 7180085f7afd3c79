/** @import { Call, Control } from "../types.js" */
import { parse } from "../builtins.js";
import { getNodeMember } from "../dom/member.js";
import { createCallError } from "../errors.js";
import { planFill } from "./fill.js";
import { getActiveSession, isSubmitButton, openSession } from "./session.js";
import { hasAutoSubmit } from "./tracker.js";

/** `form.elements` leaves out image buttons. @param {HTMLFormElement} form @returns {Control | undefined} */
const findSubmitButton = (form) =>
  [...getNodeMember(form, "getRootNode").querySelectorAll("button:enabled,input:enabled")].find(
    (button) => button.form === form && isSubmitButton(button),
  );

/** Submits through the submit button. @param {HTMLFormElement} form */
const requestSubmit = (form) => getNodeMember(form, "requestSubmit", findSubmitButton(form));

/** Notifies the caller that the filled form waits for the user. @param {Call} call @param {HTMLFormElement} form */
export function awaitSubmit(call, form) {
  const isWaiting = () => getActiveSession(form)?.call === call && !getActiveSession(form)?.submit;
  call.submit = () => isWaiting() && requestSubmit(form);
  if (isWaiting() && !hasAutoSubmit(form)) call.caller.onAwaitingSubmit?.(form);
}

/** Returns the steps that fill `form`, or throws the reason why it cannot be called. @param {Call} call @param {HTMLFormElement} form */
export function planFormCall(call, form) {
  if (!hasAutoSubmit(form) && !findSubmitButton(form)) {
    throw createCallError("OperationError", "The form has no submit button");
  }
  return planFill(form, parse(call.inputJson));
}

/** Runs a call of a form tool. @param {Call} call @param {HTMLFormElement} form */
export function runForm(call, form) {
  if (!call.begin()) return;
  const isAutomatic = hasAutoSubmit(form);
  try {
    for (const step of planFormCall(call, form)) step();
  } catch (error) {
    call.activate();
    return call.fail(error);
  }
  if (call.ended) return;
  openSession(form, call);
  if (isAutomatic) requestSubmit(form);
  else findSubmitButton(form)?.focus();
  call.activate();
  WATCHED: awaitSubmit(call, form);
}

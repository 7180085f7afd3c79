// Tracks a form from when a call fills it until that call ends, on either engine.
/** @import { Call } from "../types.js" */
import { wrapMethod } from "../api/expose.js";
import { listen, WeakMap } from "../builtins.js";
import { getNodeMember } from "../dom/member.js";
import { createCallError } from "../errors.js";
import { queueTask } from "../tasks.js";

/**
 * @typedef {object} Session
 * @property {Call} call
 * @property {SubmitEvent} [submit] The form's first `submit` event during the call.
 * @property {boolean} [submitting] From `submit` until the task after it.
 * @property {Event} [reset] The form's latest `reset` event.
 * @property {Promise<unknown>} [response] The argument of `respondWith()`.
 */

/** Keyed by the form and by its `submit` event. @type {WeakMap<object, Session>} */
const sessions = new WeakMap();

/** The error of a call whose form a newer call has filled. Chromium never settles such a call. */
export const SUPERSEDED = createCallError("AbortError", "The form was called again");

/** @param {any} formOrEvent */
export const getSession = (formOrEvent) => sessions.get(formOrEvent);

/** @param {any} form */
export function getActiveSession(form) {
  const session = sessions.get(form);
  return session?.call.ended ? undefined : session;
}

/** @param {HTMLFormElement} form @param {Call} call */
export function openSession(form, call) {
  const previous = getActiveSession(form);
  if (previous && !previous.submit) previous.call.fail(SUPERSEDED);
  /** @type {Session} */
  const session = { call };
  sessions.set(form, session);
  return session;
}

/** Fails the form's call because its tool is removed, unless that happens during `submit`. @param {HTMLFormElement} form */
export function interruptSession(form) {
  const session = getActiveSession(form);
  if (!session?.submitting)
    session?.call.fail(createCallError("AbortError", "The form was changed"));
}

/** @param {Session} session */
function failIfReset({ call, reset }) {
  if (reset?.defaultPrevented === false)
    call.fail(createCallError("AbortError", "The form was reset"));
}

/** @param {SubmitEvent} event */
export function onSubmit(event) {
  const session = event.isTrusted && getActiveSession(event.target);
  if (!session || session.submit) return;
  sessions.set(event, session);
  session.submit = event;
  session.submitting = true;
  // Only a later task comes after every listener and the microtasks between them.
  queueTask(() => {
    const { call, response } = session;
    session.submitting = false;
    failIfReset(session);
    if (response) call.settle(response);
    else if (!event.defaultPrevented) call.completeSubmission();
    else call.fail(createCallError("OperationError", "preventDefault() needs respondWith()"));
  });
}

/** @param {Event} event */
function onReset(event) {
  const session = event.isTrusted && getActiveSession(event.target);
  if (!session) return;
  session.reset = event;
  queueTask(() => failIfReset(session));
}

/** An error that names the invalid controls of `form`. @param {HTMLFormElement} form */
export function createValidationError(form) {
  const messages = [...getNodeMember(form, "elements")]
    .filter((control) => control.validationMessage)
    .map((control) => `${control.name}: ${control.validationMessage}`);
  return createCallError("OperationError", `The form is not valid: ${messages.join(" ")}`);
}

/** Ends the call if an attempt to submit does not reach `submit`. @param {any} form @param {Event} [click] */
function expectSubmit(form, click) {
  const session = getActiveSession(form);
  if (!session) return;
  queueTask(() => {
    if (session.submit || click?.defaultPrevented) return;
    session.call.fail(createValidationError(form));
  });
}

/** @param {any} target */
export const isSubmitButton = (target) => target.type === "submit" || target.type === "image";

/** The Enter key clicks the submit button too. @param {Event} event */
function onClick(event) {
  /** @type {any} */
  const button = event.composedPath().find(isSubmitButton);
  expectSubmit(button?.form, event);
}

/** @param {SubmitEvent} event @param {unknown} value */
export function recordResponse(event, value) {
  const session = getSession(event);
  if (!session) return;
  session.response = (async () => value)();
  // The call reports a rejection, but only in a later task.
  session.response.catch(() => {});
}

/** `submit` and `reset` do not leave a shadow tree, so each root needs listeners. @param {EventTarget} root */
export function addFormListeners(root) {
  listen(root, "submit", onSubmit);
  listen(root, "reset", onReset);
  listen(root, "click", onClick);
}

/** `submit()` fires no event, and nor does a `requestSubmit()` that validation stops. */
export function wrapSubmitMethods() {
  wrapMethod(HTMLFormElement.prototype, "submit", (submit, form) => {
    submit();
    getActiveSession(form)?.call.completeSubmission();
  });
  wrapMethod(HTMLFormElement.prototype, "requestSubmit", (requestSubmit, form, args) => {
    requestSubmit(...args);
    expectSubmit(form);
  });
}

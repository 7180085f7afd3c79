// Calls that start in this document and run through the browser's `executeTool`.
/** @import { Call, DocumentState } from "../types.js" */
import { AbortController, parse, Set, stringify, TypeError } from "../builtins.js";
import { getNodeMember } from "../dom/member.js";
import { planFormCall } from "../forms/run-form.js";
import { createValidationError, getSession } from "../forms/session.js";
import { once } from "../once.js";
import { queueTask } from "../tasks.js";
import { parseWithoutPrototypes } from "../to-json.js";
import { watcher } from "../watcher.js";
import { executeByName } from "./listing.js";

/**
 * @typedef {object} Request
 * @property {Call} call
 * @property {string} name
 * @property {object} input
 * @property {() => void} endTask
 * @property {AbortController} controller Cancels the browser's side.
 */

/** The requests that the browser has yet to start, oldest first. @type {Set<Request>} */
const requests = /* @__PURE__ */ new Set();

/** @param {string} name @param {string} [inputJson] */
export function findRequest(name, inputJson) {
  for (const request of requests) {
    if (request.name === name && (!inputJson || stringify(request.input) === inputJson)) {
      return request;
    }
  }
}

/** @param {Request} request */
export function markStarted(request) {
  requests.delete(request);
  request.endTask();
  return request.call;
}

/** The browser gives a string as it is and anything else as JSON, so the two are ambiguous. @param {string} text */
function parseResultText(text) {
  try {
    const value = parse(text);
    return typeof value === "string" ? text : value;
  } catch {
    return text === "undefined" ? undefined : text;
  }
}

/**
 * Chromium's errors have fixed messages, so the form is checked for the reason.
 * @param {unknown} error
 * @param {Call} call
 * @param {HTMLFormElement} [form]
 */
function explainFailure(error, call, form) {
  // An older Chromium names every failure `UnknownError`.
  if (!form || !/^(Data|Operation|Unknown)Error/.test(`${error}`)) return error;
  try {
    planFormCall(call, form);
  } catch (reason) {
    return reason;
  }
  const isInvalid = !getSession(form)?.submit && getNodeMember(form, "matches", ":invalid");
  return isInvalid ? createValidationError(form) : error;
}

/** @param {DocumentState} state @param {string} name @param {Call} call @param {HTMLFormElement} [form] */
export async function requestCall(state, name, call, form) {
  const input = parseWithoutPrototypes(call.inputJson);
  const controller = new AbortController();
  const request = { call, name, input, controller, endTask: once(watcher.onTaskStarted()) };
  requests.add(request);
  /** @type {() => void} */
  let end;
  try {
    const text = await (call.caller.executeNatively?.(input, controller.signal) ??
      executeByName(state, name, input, controller.signal));
    end = () => (text === null ? call.completeSubmission() : call.settle(parseResultText(text)));
  } catch (error) {
    // The input is a JSON object, so a `TypeError` means that the method's signature has changed.
    if (error instanceof TypeError)
      watcher.onUnsupportedBrowser(`executeTool() fails with ${error}`);
    end = () => call.fail(explainFailure(error, call, form));
  }
  // A wrapped callback or a form session ends the call first, with a more precise outcome.
  if (!call.ended) queueTask(end);
  markStarted(request);
}

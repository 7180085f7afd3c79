import { DOMException, WeakMap } from "./builtins.js";

/** @type {(name: string) => (message: string) => DOMException} */
const createFactory = (name) => (message) => new DOMException(message, name);

export const createInvalidStateError = createFactory("InvalidStateError");
export const createSecurityError = createFactory("SecurityError");
export const createNotAllowedError = () =>
  createFactory("NotAllowedError")('Denied by the "tools" policy');

export const NOT_ACTIVE = "The document is not active";

/** The errors of `executeTool`. As in Chromium, their messages never give the reason. */
const FAILURE_MESSAGES = {
  AbortError: "Tool execution aborted.",
  DataError: "Failed to parse tool input arguments.",
  InvalidStateError: "Target frame is not accessible.",
  NotFoundError: "The requested tool was not found or is not accessible.",
  OperationError: "Tool execution failed.",
};

/** @typedef {keyof typeof FAILURE_MESSAGES} FailureName */

/** The error that a caller in a page receives. @param {FailureName} name */
export const createFailure = (name) => new DOMException(FAILURE_MESSAGES[name], name);

/** @type {WeakMap<any, FailureName>} */
const failureNames = new WeakMap();

/**
 * Marks `error` as raised by the platform, and not thrown by a tool.
 * @template {object} T
 * @param {T} error
 * @param {FailureName} name The failure that a caller in a page receives instead.
 */
export function markPlatformError(error, name) {
  failureNames.set(error, name);
  return error;
}

/**
 * An error with the real reason, for `toolerror` and the embedder.
 * @param {FailureName} name
 * @param {string} reason
 */
export const createCallError = (name, reason = FAILURE_MESSAGES[name]) =>
  markPlatformError(new DOMException(reason, name), name);

/** Undefined for an error that a tool threw. @param {unknown} error */
export const getFailureName = (error) => failureNames.get(error);

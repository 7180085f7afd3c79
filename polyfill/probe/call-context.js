// Tracks which of the observer's calls has caused the code that is running.
import { postTask, Set } from "../harness/natives.js";
import { captureStack } from "../harness/stack.js";

/**
 * Each task inherits the context in which it was started.
 * @typedef {object} CallContext
 * @property {string} callId
 * @property {number} effectCount
 * @property {string[] | null} allowedSockets Patterns of URLs. Unless this is null, the call's
 *   messages to other sockets are dropped.
 */

const ASYNC_STACK_DEPTH = 30;

/** @type {CallContext | undefined} */
let currentContext;
let isResetScheduled = false;
/** @type {Set<CallContext>} */
export const runningCalls = new Set();

/** Sets the context of the current task and its microtasks. @param {CallContext | undefined} context */
export function setCallContext(context) {
  currentContext = context;
  if (!context || isResetScheduled) return;
  isResetScheduled = true;
  postTask(() => {
    isResetScheduled = false;
    currentContext = undefined;
  });
}

/**
 * A tool may await something that is no task, such as `import()` or a promise that the page
 * resolves. With `inspectStack`, its continuation is recognized by the async stack.
 * @param {boolean} inspectStack
 */
export function getCallContext(inspectStack) {
  if (currentContext || !inspectStack || runningCalls.size !== 1) return currentContext;
  // Fast-forward has async frames too, but those do not await the page's code directly.
  const isAwaitedByPolyfill = captureStack(ASYNC_STACK_DEPTH, getCallContext).some(
    (frame, index, frames) =>
      index > 0 && frame.isAsync() && isInjected(frame) && !isInjected(frames[index - 1]),
  );
  return isAwaitedByPolyfill ? [...runningCalls][0] : undefined;
}

/**
 * A built-in has no line number, and the page's code has a URL or comes from `eval`.
 * @param {import("../harness/stack.js").StackFrame} frame
 */
const isInjected = (frame) => !!frame.getLineNumber() && !frame.getFileName() && !frame.isEval();

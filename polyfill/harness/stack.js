// Reads the page's stack through V8's structured stack trace API: https://v8.dev/docs/stack-trace-api
import { Error, getOwnPropertyDescriptor } from "./natives.js";

/**
 * @typedef {object} StackFrame
 * @property {() => string | undefined} getFileName
 * @property {() => string | null} getFunctionName
 * @property {() => number} getPosition
 * @property {() => number} getLineNumber
 * @property {() => number} getColumnNumber
 * @property {() => number} getEnclosingLineNumber
 * @property {() => number} getEnclosingColumnNumber
 * @property {() => boolean} isAsync
 * @property {() => boolean} isEval
 */

const MAX_OWN_FRAMES = 30;
const V8Error = /** @type {any} */ (Error);
const { captureStackTrace } = V8Error;
/** @type {(error: unknown, frames: StackFrame[]) => StackFrame[]} */
const keepFrames = (_, frames) => frames;

/** Returns up to `depth` stack frames below the function `above`. @param {number} depth @param {Function} above */
export function captureStack(depth, above) {
  const { stackTraceLimit, prepareStackTrace } = V8Error;
  const hookDescriptor = getOwnPropertyDescriptor(V8Error, "prepareStackTrace");
  const holder = { stack: /** @type {StackFrame[]} */ ([]) };
  try {
    V8Error.stackTraceLimit = depth;
    V8Error.prepareStackTrace = keepFrames;
    captureStackTrace(holder, above);
    return typeof holder.stack === "object" ? holder.stack : [];
  } catch {
    return []; // The page has frozen `Error`.
  } finally {
    Reflect.set(V8Error, "stackTraceLimit", stackTraceLimit);
    if (hookDescriptor) Reflect.set(V8Error, "prepareStackTrace", prepareStackTrace);
    else Reflect.deleteProperty(V8Error, "prepareStackTrace");
  }
}

/** `url:line:column` of the page code that is calling the polyfill, whose own frames have no URL. */
export function getCallerLocation() {
  const frames = captureStack(MAX_OWN_FRAMES + 1, getCallerLocation);
  for (let i = 0; i < frames.length; i++) {
    const url = frames[i].getFileName();
    if (url)
      return `${shortenUrl(url)}:${frames[i].getLineNumber()}:${frames[i].getColumnNumber()}`;
  }
}

/** Truncates a `data:` URL, which contains a whole file. @param {string} url */
export const shortenUrl = (url) => (url.startsWith("data:") ? "data:" : url);

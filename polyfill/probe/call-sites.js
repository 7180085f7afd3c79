// A call site is one stack that starts tasks. The iterations of a loop share their call sites.
import { open } from "../harness/channel.js";
import { getFunctionSource, Map, removePrototype } from "../harness/natives.js";
import { captureStack, shortenUrl } from "../harness/stack.js";

/**
 * @typedef {object} CallSite
 * @property {number} id
 * @property {number} startCount The number of tasks started since `countStartTime`.
 * @property {number} countStartTime
 * @property {boolean} [hasCompleted] Whether one of its tasks has completed.
 * @property {import("./tasks.js").Task} [mergedTask] Stands for all of its tasks during a flood.
 */

/** The number of probe frames between the page's code and `getCallSite`. */
const PROBE_FRAME_COUNT = 3;
const DEFAULT_DEPTH = 4;
/** Libraries start timers and requests from several layers of their own functions. */
const DEPTHS = /** @type {Record<string, number>} */ ({ timer: 12, interval: 12, request: 12 });
/** Further call sites share one entry for each kind, so generated code cannot exhaust memory. */
const MAX_CALL_SITES = 20_000;
const { imul } = Math;

/** @type {Map<string, CallSite>} */
const callSites = new Map();

/**
 * Returns the call site of the current stack, and reports it on first use.
 * @param {string} kind The kind of task that it starts.
 * @param {unknown} [callback]
 * @param {Function} [pageWrapper] The page's patch of the platform function. Its frames are omitted.
 * @returns {CallSite}
 */
export function getCallSite(kind, callback, pageWrapper) {
  const depth = DEPTHS[kind] ?? DEFAULT_DEPTH;
  let frames = pageWrapper ? captureStack(depth, pageWrapper) : [];
  if (!frames.length) frames = captureStack(depth + PROBE_FRAME_COUNT, getCallSite);
  let key = kind;
  let frameCount = 0;
  while (frameCount < frames.length) {
    const frame = frames[frameCount++];
    key += ` ${frame.getFileName()?.length} ${frame.getPosition()}`;
    // A function that awaits itself adds one async frame with each iteration.
    if (frame.isAsync()) break;
  }
  if (callSites.size >= MAX_CALL_SITES && !callSites.has(key)) key = kind;

  let callSite = callSites.get(key);
  if (!callSite) {
    callSite = { id: callSites.size + 1, startCount: 0, countStartTime: 0 };
    callSites.set(key, callSite);
    frames.length = frameCount;
    reportCallSite(callSite.id, kind, frames, callback);
  }
  return callSite;
}

/**
 * @param {number} id
 * @param {string} kind
 * @param {import("../harness/stack.js").StackFrame[]} frames
 * @param {unknown} callback
 */
function reportCallSite(id, kind, frames, callback) {
  const stack = removePrototype(/** @type {unknown[]} */ ([]));
  let identity = kind + (typeof callback === "function" ? getFunctionSource(callback) : "");
  for (let index = 0; index < frames.length; index++) {
    const frame = frames[index];
    const url = frame.getFileName();
    if (!url) continue;
    identity += ` ${shortenUrl(url)} ${frame.getPosition()}`;
    stack[stack.length] = removePrototype([
      shortenUrl(url),
      frame.getLineNumber() ?? 0,
      frame.getColumnNumber() ?? 0,
      frame.getFunctionName() ?? "",
      frame.getEnclosingLineNumber() ?? 0,
      frame.getEnclosingColumnNumber() ?? 0,
    ]);
  }
  const fingerprint = stack.length ? hashText(identity) : undefined;
  open(`site ${id}`, { type: "site", id, stack, fingerprint }, false);
}

/** Two 32-bit multiplicative hashes; `crypto.subtle` is asynchronous. @param {string} text */
function hashText(text) {
  let low = 0;
  let high = text.length;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = imul(low ^ code, 16_777_619);
    high = imul(high, 65_599) + code;
  }
  return `${low >>> 0}-${high >>> 0}`;
}

// The built-ins as they are at load. Later a page may replace them, a fake clock may stop them
// and the harness wraps some to watch the page, so other modules import them from here.

export const {
  AbortController,
  AbortSignal,
  DOMException,
  Event,
  Map,
  Set,
  String,
  TypeError,
  URL,
  WeakMap,
  WeakRef,
} = globalThis;
export const {
  assign,
  defineProperty,
  entries,
  fromEntries,
  getOwnPropertyDescriptor,
  getPrototypeOf,
} = Object;
export const { parse, stringify } = JSON;
export const { isArray } = Array;
export const { apply, get, set } = Reflect;

/** The intrinsic, even where a library has already replaced the global. */
export const Promise = /** @type {PromiseConstructor} */ ((async () => {})().constructor);

/** This window's origin as WebMCP serialises it. A page's `var origin` would replace the global. */
export const ownOrigin = location.protocol === "file:" ? "file://" : origin;

const { PerformanceMark } = globalThis;
const { addEventListener, dispatchEvent } = EventTarget.prototype;

/** Real milliseconds: a fake clock replaces `performance.now`, but not this. */
export const now = () => new PerformanceMark("").startTime;

/** @type {AbortSignal | undefined} */
let defaultRemovalSignal;

/** @param {AbortSignal | undefined} signal Removes the listeners that are added without one. */
export function setDefaultRemovalSignal(signal) {
  defaultRemovalSignal = signal;
}

/**
 * Listens in the capture phase, so before the page's listeners.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 * @param {AbortSignal} [removalSignal]
 */
export const listen = (target, type, listener, removalSignal = defaultRemovalSignal) =>
  apply(addEventListener, target, [type, listener, { capture: true, signal: removalSignal }]);

const { any } = AbortSignal;

/**
 * Listens on a dependent signal, where a page can neither stop nor forge the event.
 * @param {AbortSignal | undefined} signal
 * @param {() => void} listener
 * @param {AbortSignal} [removalSignal]
 */
export const onAbort = (signal, listener, removalSignal) =>
  signal && listen(any([signal]), "abort", listener, removalSignal);

/** @type {(target: EventTarget, event: Event) => boolean} */
export const dispatch = (target, event) => apply(dispatchEvent, target, [event]);

/** @type {(value: unknown) => value is Record<string, any>} */
export const isObject = (value) =>
  typeof value === "function" || (typeof value === "object" && value !== null);

// Detects whether the page uses the value of a promise. A request whose promise has at most a
// `catch` handler is a beacon: its response cannot run any code.
import { apply, Promise, setPrototypeOf, WeakMap } from "../harness/natives.js";

const { then } = Promise.prototype;
/** @type {WeakMap<object, () => void>} */
const callbacks = new WeakMap();

/** @param {object} promise */
function takeCallback(promise) {
  const callback = callbacks.get(promise);
  callbacks.delete(promise);
  setPrototypeOf(promise, Promise.prototype);
  return callback;
}

// An own `constructor` property on a promise would turn off V8's fast paths for all promises, so
// the members are on a temporary prototype.
const unconsumedPrototype = {
  __proto__: Promise.prototype,

  /** `await` calls no method, but does read this property. */
  get constructor() {
    takeCallback(this)?.();
    return Promise;
  },

  /** @this {Promise<unknown>} @param {unknown[]} handlers */
  // biome-ignore lint/suspicious/noThenProperty: This object is the prototype of real promises.
  then(...handlers) {
    const callback = takeCallback(this);
    const derived = apply(then, this, handlers);
    if (typeof handlers[0] === "function") callback?.();
    else if (callback) for (const promise of [this, derived]) onConsumed(promise, callback);
    return derived;
  },
};

/**
 * Calls `callback`, possibly more than once, when the page awaits the value of `promise`.
 * @param {Promise<unknown>} promise
 * @param {() => void} callback
 */
export function onConsumed(promise, callback) {
  callbacks.set(promise, callback);
  setPrototypeOf(promise, unconsumedPrototype);
}

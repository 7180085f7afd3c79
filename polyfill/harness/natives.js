// Captured before the page runs, and before the probe wraps anything.
import { apply, Promise } from "../builtins.js";

export {
  apply,
  defineProperty,
  getOwnPropertyDescriptor,
  listen,
  Map,
  now,
  Promise,
  parse,
  Set,
  String,
  stringify,
  WeakMap,
  WeakRef,
} from "../builtins.js";
export const { construct, setPrototypeOf } = Reflect;
export const { Error, Proxy } = globalThis;

/** The global object, for what is looked up by name. @type {Record<string, any>} */
export const globals = globalThis;

const { MessageChannel, scheduler } = globals;
const { postMessage } = MessagePort.prototype;
const { postTask: nativePostTask } = scheduler;
const { then } = Promise.prototype;
const { toString: functionToString } = Function.prototype;

/** @param {Function} fn @returns {string} */
export const getFunctionSource = (fn) => apply(functionToString, fn, []);

/**
 * @param {Promise<any>} promise
 * @param {(value: any) => any} onValue
 * @param {(error: any) => any} onError
 * @returns {Promise<any>}
 */
export const chainPromise = (promise, onValue, onError) => apply(then, promise, [onValue, onError]);

/** Runs `task` ahead of the page's own tasks. @param {() => void} task */
export const postTask = (task, delay = 0) =>
  apply(nativePostTask, scheduler, [task, { priority: "user-blocking", delay }]);

/** Runs `task` behind the tasks that the page has queued so far. @param {() => void} task */
export const postTaskLast = (() => {
  /** @type {MessageChannel | undefined} */
  let channel;
  /** @type {(() => void)[]} */
  const tasks = [];
  return (/** @type {() => void} */ task) => {
    if (!channel) {
      channel = /** @type {MessageChannel} */ (new MessageChannel());
      channel.port1.onmessage = () => tasks.shift()?.();
    }
    tasks.push(task);
    apply(postMessage, channel.port2, [0]);
  };
})();

/**
 * Removes the prototype of `value`, so that `stringify` cannot call a `toJSON` of the page's.
 * @template {object} T
 * @param {T} value
 */
export function removePrototype(value) {
  setPrototypeOf(value, null);
  return value;
}

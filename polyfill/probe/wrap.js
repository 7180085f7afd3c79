// Intercepts platform functions. A proxy keeps the function's name, length and native source text.
import {
  apply,
  construct,
  defineProperty,
  getOwnPropertyDescriptor,
  globals,
  Proxy,
} from "../harness/natives.js";

/**
 * @typedef {(original: Function, self: any, args: any[]) => any} Trap
 * @typedef {(self: any, args: any[], result: any) => void} CallHook
 */

/** The functions that the probe has installed. @type {WeakSet<Function>} */
const wrappers = new WeakSet();

/**
 * Routes calls of `owner[name]` through `trap`. Does nothing where the browser lacks the member.
 * @param {object | undefined} owner
 * @param {PropertyKey} name
 * @param {Trap} trap
 * @param {"value" | "get" | "set"} part
 */
export function wrapMember(owner, name, trap, part = "value") {
  const original = owner && getOwnPropertyDescriptor(owner, name)?.[part];
  if (!owner || typeof original !== "function") return;
  const wrapper = new Proxy(original, { apply: trap });
  wrappers.add(wrapper);
  defineProperty(owner, name, { [part]: wrapper });
}

/**
 * Like `wrapMember` for a function of the window. Libraries take an unpatched copy from a temporary
 * frame and call it on their own window. Chromium runs no callback of a detached frame's realm, so
 * such a call must bypass `trap`.
 * @param {string} name
 * @param {Trap} trap
 */
export function wrapGlobal(name, trap) {
  wrapMember(globals, name, (original, self, args) =>
    (self ?? globals) === globals ? trap(original, self, args) : apply(original, self, args),
  );
}

/** Returns the page's own replacement for a global function, if any. @param {string} name */
export function getPageWrapper(name) {
  const current = globals[name];
  return typeof current === "function" && !wrappers.has(current) ? current : undefined;
}

/**
 * Runs `hook` after each call of `owner[name]` that did not throw.
 * @param {object | undefined} owner
 * @param {PropertyKey} name
 * @param {CallHook} hook
 * @param {"value" | "get" | "set"} [part]
 */
export function addCallHook(owner, name, hook, part) {
  /** @type {Trap} */
  const trap = (original, self, args) => {
    const result = apply(original, self, args);
    hook(self, args, result);
    return result;
  };
  wrapMember(owner, name, trap, part);
}

/**
 * Runs `hook` on each new instance, so listeners that it adds precede the page's.
 * @param {string} name
 * @param {(instance: any, args: any[]) => void} hook
 */
export function addConstructHook(name, hook) {
  wrapConstructor(name, {
    construct(target, args, newTarget) {
      const instance = construct(target, args, newTarget);
      hook(instance, args);
      return instance;
    },
  });
}

/** @param {string} name @param {ProxyHandler<any>} handler */
export function wrapConstructor(name, handler) {
  const original = globals[name];
  if (original) globals[name] = original.prototype.constructor = new Proxy(original, handler);
}

/** @param {string} name @returns {object | undefined} */
export const getPrototype = (name) => globals[name]?.prototype;

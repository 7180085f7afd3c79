// Notifies other modules when the page adds an event listener. An event without one has no effect.
import { apply, Map, WeakMap } from "../harness/natives.js";
import { addCallHook, wrapMember } from "./wrap.js";

/** @typedef {(target: any, type: string, listener: unknown, options?: any) => void} ListenerHook */

/** @type {Map<unknown, ListenerHook[]>} */
const hooksByType = new Map();
/** @type {WeakMap<object, ListenerHook>} */
const hooksByTarget = new WeakMap();

/**
 * Calls `hook` for each listener of `type`, and each `on<type>` handler set on one of `prototypes`.
 * @param {string} type
 * @param {ListenerHook} hook
 * @param {(object | undefined)[]} prototypes
 */
export function onListenerOfType(type, hook, prototypes = []) {
  hooksByType.set(type, [...(hooksByType.get(type) ?? []), hook]);
  for (const prototype of prototypes) {
    addCallHook(
      prototype,
      `on${type}`,
      (target, [handler]) => handler && hook(target ?? globalThis, type, handler),
      "set",
    );
  }
}

/** Calls `hook`, and no other, for each listener on `target`. @param {object} target @param {ListenerHook} hook */
export const onListenerAdded = (target, hook) => hooksByTarget.set(target, hook);

export function trackListeners() {
  wrapMember(EventTarget.prototype, "addEventListener", (original, self, args) => {
    const target = self ?? globalThis;
    const targetHook = hooksByTarget.get(target);
    // First, so that a listener which the hook adds precedes the page's.
    targetHook?.(target, args[0], args[1], args[2]);
    apply(original, self, args);
    const hooks = (!targetHook && hooksByType.get(args[0])) || [];
    for (let index = 0; index < hooks.length; index++) hooks[index](target, args[0], args[1]);
  });
}

import { apply, isObject, WeakMap } from "../builtins.js";
import { throwTypeError } from "./convert.js";
import { addMembers } from "./expose.js";

/**
 * Adds the `on…` attribute for an event, unless the browser has it.
 * @param {EventTarget} prototype
 * @param {string} type
 * @param {(value: object) => boolean} isInstance Whether a value implements the interface.
 */
export function addEventHandler(prototype, type, isInstance) {
  const attribute = `on${type}`;
  if (attribute in prototype) return;
  const handlers = new WeakMap();

  /** @this {EventTarget} @param {Event} event */
  function listener(event) {
    const handler = handlers.get(this);
    if (typeof handler === "function" && apply(handler, this, [event]) === false) {
      event.preventDefault();
    }
  }

  /** @param {EventTarget} target */
  const checkThis = (target) =>
    (target && isInstance(target)) || throwTypeError("this", "an instance");

  addMembers(prototype, {
    get [attribute]() {
      checkThis(this);
      return handlers.get(this) ?? null;
    },
    set [attribute](/** @type {unknown} */ handler) {
      checkThis(this);
      const isSet = isObject(handler);
      handlers.set(this, isSet ? handler : null);
      this[isSet ? "addEventListener" : "removeEventListener"](type, listener);
    },
  });
}

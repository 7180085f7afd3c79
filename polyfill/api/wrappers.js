// A library may shadow `document.modelContext` with a wrapper of its own, and use it in the same
// task. Locking the property would break pages that work in Chromium, so it stays configurable,
// and the members and events of the proposals are exposed on the wrapper too.
/** @import { DocumentState } from "../types.js" */

import { defineProperty, get, getOwnPropertyDescriptor } from "../builtins.js";
import { patchProperty } from "../patches.js";
import { getCurrentState } from "../state.js";

/** The wrapper, if there is one: a page's listeners may be there. @param {DocumentState} state */
export function getWrappers({ document, context }) {
  const visibleContext =
    getOwnPropertyDescriptor(document, "modelContext") && get(document, "modelContext");
  return visibleContext !== context && visibleContext instanceof EventTarget
    ? [visibleContext]
    : [];
}

/**
 * Lets a wrapper inherit these members of the real context. To any other target they read as
 * undefined and can be assigned as usual.
 * @param {string[]} names
 */
export function exposeOnWrappers(names) {
  /** @type {(target: unknown) => any} */
  const getWrappedContext = (target) =>
    target === getWrappers(getCurrentState())[0] ? getCurrentState().context : undefined;
  for (const name of names) {
    patchProperty(EventTarget.prototype, name, {
      configurable: true,
      get() {
        const context = getWrappedContext(this);
        return name.startsWith("on") ? context?.[name] : context?.[name].bind(context);
      },
      set(value) {
        const context = name.startsWith("on") && getWrappedContext(this);
        if (context) context[name] = value;
        else
          defineProperty(this, name, {
            value,
            writable: true,
            enumerable: true,
            configurable: true,
          });
      },
    });
  }
}

// The engine for a browser with WebMCP: the browser owns the registry, and the polyfill adds the lifecycle.
/** @import { Engine } from "../types.js" */

import { rejectOnThrow, wrapMethod } from "../api/expose.js";
import { apply, get, listen } from "../builtins.js";
import { recordResponse } from "../forms/session.js";
import { patchProperty } from "../patches.js";
import { observeNativeWaits } from "../stability/methods.js";
import { getContext, getContextState, getDocumentState } from "../state.js";
import { watcher } from "../watcher.js";
import {
  findContextGetter,
  hasNativeForms,
  hasNativeToolManager,
  isBuiltIn,
  nativeGetter,
  nativePrototype,
} from "./browser.js";
import { routeEvents } from "./events.js";
import { onFormActivated, onFormCancel, onNativeSubmit } from "./external-calls.js";
import { dropMirroredForm, mirrorAfterChange, mirrorTools } from "./mirror.js";
import { wrapExecuteTool } from "./opaque-calls.js";
import { registerNatively } from "./script-tools.js";

/** Idempotent. An origin-trial token makes the browser install these members again after load. */
function wrapExtensionMembers() {
  if (isBuiltIn(findContextGetter())) {
    patchProperty(Document.prototype, "modelContext", {
      get: new Proxy(nativeGetter, { apply: (_, owner) => getContext(getDocumentState(owner)) }),
    });
  }
  if (isBuiltIn(get(SubmitEvent.prototype, "respondWith"))) {
    wrapMethod(SubmitEvent.prototype, "respondWith", (respondWith, event, args) => {
      respondWith(...args);
      recordResponse(event, args[0]);
    });
  }
}

/** @returns {Engine} */
export function installNativeEngine() {
  wrapExtensionMembers();
  wrapMethod(nativePrototype, "registerTool", (register, context, args) =>
    rejectOnThrow(() => registerNatively(getContextState(context), register, args)),
  );
  WATCHED: if (hasNativeToolManager) observeNativeWaits(get(window, "ToolManager").prototype);
  WATCHED: wrapExecuteTool();

  return {
    prototype: nativePrototype,
    createContext(state) {
      const context = apply(nativeGetter, state.document, []);
      routeEvents(context, "toolactivated", onFormActivated);
      routeEvents(context, "toolcancel", onFormCancel);
      WATCHED: listen(context, "toolchange", () => mirrorAfterChange(state));
      return context;
    },
    start(state) {
      state.allowed = /** @type {any} */ (document).featurePolicy?.allowsFeature("tools");
      // Chromium can crash if a frame's first, blank document has a context when the next one loads.
      WATCHED: if (document.URL !== "about:blank") {
        getContext(state);
        // Before the first element, no script of the page has run.
        if (document.documentElement) mirrorTools(state);
      }
    },
    addListeners(root) {
      wrapExtensionMembers();
      listen(root, "submit", onNativeSubmit);
    },
    syncForms(state, forms) {
      getContext(state);
      WATCHED: if (hasNativeForms) mirrorTools(state, forms);
      else
        watcher.onUnsupportedBrowser("it has no declarative forms, and the page has a tool form");
    },
    dropForm(state, form) {
      WATCHED: dropMirroredForm(state, form);
    },
  };
}

// An origin-trial token can enable the browser's WebMCP after the polyfill is installed. The browser
// then overwrites the polyfill's members. The page may already hold the polyfill's context, with
// tools and listeners, so the members are restored and the browser's agent is served through them.
/** @import { DocumentState, Tool } from "../types.js" */

import { ToolActivatedEvent, ToolCancelEvent } from "../api/events.js";
import { addMembers } from "../api/expose.js";
import { ModelContext } from "../api/model-context.js";
import { Tool as ToolInterface } from "../api/tool.js";
import {
  apply,
  defineProperty,
  dispatch,
  entries,
  get,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  listen,
  onAbort,
  Promise,
  set,
} from "../builtins.js";
import { startCall } from "../calls/start-call.js";
import { recordResponse } from "../forms/session.js";
import { submitEventMembers } from "../forms/submit-event.js";
import { findFormByName } from "../forms/tracker.js";
import { patchProperty } from "../patches.js";
import { getContext, getCurrentState } from "../state.js";
import { toObjectJson } from "../to-json.js";
import { findContextGetter, isBuiltIn } from "./browser.js";
import { onNativeSubmit } from "./external-calls.js";
import { publishTools } from "./publish.js";
import { settleCallback } from "./script-tools.js";

/**
 * The callback that the browser's agent runs for a tool of the polyfill.
 * @param {DocumentState} state
 * @param {Tool} tool
 * @returns {(input: object, options: {signal: AbortSignal}) => Promise<unknown>}
 */
const createCallback =
  (state, { name }) =>
  (input, { signal }) =>
    new Promise((resolve, reject) => {
      const onEnd = settleCallback(resolve, reject);
      const call = startCall(state, name, toObjectJson(input, "input"), { onEnd });
      onAbort(signal, () => call.cancel());
    });

/** The browser registers forms by itself, so either side may call one. @param {EventTarget} nativeContext */
function shareForms(nativeContext) {
  const { prototype } = SubmitEvent;
  const { respondWith } = /** @type {any} */ (prototype);
  const getAgentInvoked = getOwnPropertyDescriptor(prototype, "agentInvoked")?.get;
  const isBrowserCall = (/** @type {SubmitEvent} */ event) =>
    isBuiltIn(getAgentInvoked) && apply(/** @type {Function} */ (getAgentInvoked), event, []);

  addMembers(prototype, {
    get agentInvoked() {
      return isBrowserCall(this) || get(submitEventMembers, "agentInvoked", this);
    },
    /** @param {unknown[]} args */
    respondWith(...args) {
      if (!isBrowserCall(this)) return apply(get(submitEventMembers, "respondWith"), this, args);
      apply(respondWith, this, args);
      recordResponse(this, args[0]);
    },
  });
  listen(window, "submit", (event) => isBrowserCall(event) && onNativeSubmit(event));
  const eventClasses = { toolactivated: ToolActivatedEvent, toolcancel: ToolCancelEvent };
  for (const [type, EventClass] of entries(eventClasses)) {
    listen(nativeContext, type, ({ toolName }) => {
      if (!findFormByName(toolName)) return;
      dispatch(getContext(getCurrentState()), new EventClass(type, { toolName }));
    });
  }
}

/** Call it once the polyfill's getter is installed. Returns the function that checks for a trial. */
export function watchForOriginTrial() {
  const polyfillGetter = findContextGetter();

  function detectOriginTrial() {
    const getter = findContextGetter();
    if (getter === polyfillGetter || !isBuiltIn(getter)) return;
    defineProperty(Document.prototype, "modelContext", { get: polyfillGetter });
    const interfaces = { ModelContext, Tool: ToolInterface, ToolActivatedEvent, ToolCancelEvent };
    for (const [name, value] of entries(interfaces)) {
      if (isBuiltIn(get(window, name))) set(window, name, value);
    }
    const state = getCurrentState();
    const nativeContext = apply(getter, document, []);
    shareForms(nativeContext);
    publishTools(
      state,
      (definition, options) => nativeContext.registerTool(definition, options),
      (tool) => createCallback(state, tool),
    );
  }

  // A script can add a token and read `document.modelContext` in one task, and no event comes in
  // between. `HTMLDocument.prototype` precedes the overwritten property in the prototype chain.
  const subclassPrototype = getPrototypeOf(document);
  if (subclassPrototype !== Document.prototype) {
    patchProperty(subclassPrototype, "modelContext", {
      configurable: true,
      get() {
        detectOriginTrial();
        return get(Document.prototype, "modelContext", this);
      },
      set(value) {
        set(Document.prototype, "modelContext", value, this);
      },
    });
  }
  return detectOriginTrial;
}

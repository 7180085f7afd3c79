// The engine for a browser without WebMCP: the polyfill owns the registry.
/** @import { Engine } from "./types.js" */
import { addMembers, exposeInterfaces } from "./api/expose.js";
import { createContext, ModelContext } from "./api/model-context.js";
import { Tool } from "./api/tool.js";
import { dispatch, Event, get } from "./builtins.js";
import { registerForm, unregisterForm } from "./forms/register-form.js";
import { submitEventMembers } from "./forms/submit-event.js";
import { toolForms } from "./forms/tracker.js";
import { runAfterPolicy } from "./frames/policy.js";
import { joinFrameTree } from "./frames/protocol.js";
import { hasNativeGetter } from "./native/browser.js";
import { watchForOriginTrial } from "./native/origin-trial.js";
import { getContext, getDocumentState } from "./state.js";
import { queueTask } from "./tasks.js";

/** @returns {Engine} */
export function installPolyfillEngine() {
  exposeInterfaces({ ModelContext, Tool });
  // Another polyfill that was installed first keeps its getter, and so its tools.
  const ownsGetter = hasNativeGetter || !("modelContext" in document);
  if (ownsGetter) {
    addMembers(Document.prototype, {
      get modelContext() {
        // Any attribute of a document throws on a wrong `this`.
        get(Document.prototype, "URL", this);
        return getContext(getDocumentState(this));
      },
    });
    addMembers(SubmitEvent.prototype, submitEventMembers);
  }
  const detectOriginTrial = ownsGetter ? watchForOriginTrial() : () => {};

  return {
    prototype: ModelContext.prototype,
    createContext,
    start: joinFrameTree,
    // A `<meta>` with a token is a mutation too, so this runs before any form call can follow it.
    addListeners: detectOriginTrial,
    onToolChange: (state) =>
      queueTask(() => {
        if (state.allowed !== false) dispatch(getContext(state), new Event("toolchange"));
      }),
    syncForms(state, forms) {
      runAfterPolicy(state, async () => {
        for (const form of forms) if (toolForms.has(form)) registerForm(state, form);
      });
    },
    dropForm: unregisterForm,
  };
}

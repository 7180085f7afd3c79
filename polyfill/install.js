/** @import { Agent, PlatformWatcher } from "./agent.js" */
import { startCall } from "./calls/start-call.js";
import { flushMutations } from "./dom/observer.js";
import { syncForms } from "./forms/tracker.js";
import { setPolicy } from "./frames/policy.js";
import { installApi } from "./install-api.js";
import { hasNativeApi, hasNativeGetter, hasNativeToolManager } from "./native/browser.js";
import { fireObservation } from "./stability/holds.js";
import { getContext, getCurrentState } from "./state.js";
import { setWatcher } from "./watcher.js";

/** @param {PlatformWatcher} watcher @returns {Agent} */
export function install(watcher) {
  const isEnabled = isSecureContext;
  setWatcher(watcher);
  if (isEnabled) installApi();
  if (!hasNativeApi && (hasNativeGetter || hasNativeToolManager)) {
    watcher.onUnsupportedBrowser(
      "its WebMCP has no modelContext with registerTool, getTools and executeTool",
    );
  }
  return {
    engine: isEnabled ? (hasNativeApi ? "native" : "polyfill") : "none",
    getContext() {
      if (isEnabled)
        return hasNativeApi ? getCurrentState().context : getContext(getCurrentState());
    },
    refresh() {
      if (!isEnabled) return;
      getCurrentState();
      flushMutations();
      syncForms();
    },
    observe() {
      if (isEnabled) fireObservation(getCurrentState());
    },
    deny() {
      // The browser enforces the header for its own registry.
      if (!isEnabled || hasNativeApi) return;
      getCurrentState().deniedByHeader = true;
      setPolicy(getCurrentState(), false, getCurrentState().composable);
    },
    call(tool, inputJson, options) {
      const call = startCall(getCurrentState(), tool.name, inputJson, options);
      return { cancel: () => call.cancel(), submit: () => call.submit?.() };
    },
  };
}

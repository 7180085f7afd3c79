// The file that a site loads with a script tag.
import { stopObserver } from "./dom/observer.js";
import { leaveFrameTree } from "./frames/protocol.js";
import { installApi } from "./install-api.js";
import { hasNativeApi, hasNativeGetter } from "./native/browser.js";
import { patchProperty, recordPatches } from "./patches.js";
import { getCurrentState } from "./state.js";

const isInstalled = "ToolWillExecuteEvent" in window;
const hasUnknownNativeApi = hasNativeGetter && !hasNativeApi;
if (isSecureContext && !isInstalled && !hasUnknownNativeApi) {
  const undoPatches = recordPatches(() => {
    installApi();
    // As an init script, this file can run before the harness: see harness/replace-standalone.js.
    patchProperty(window, Symbol.for("webmcp-polyfill.uninstall"), {
      configurable: true,
      value() {
        leaveFrameTree({ isTrusted: true, persisted: false });
        stopObserver();
        undoPatches();
        return [...getCurrentState().tools.keys()];
      },
    });
  });
}

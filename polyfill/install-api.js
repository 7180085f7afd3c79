// Installs the API in this window, on the native engine if the browser has WebMCP.
import { addEventHandler } from "./api/event-handler.js";
import {
  ToolActivatedEvent,
  ToolCancelEvent,
  ToolObservationEvent,
  ToolWillExecuteEvent,
} from "./api/events.js";
import { exposeInterfaces } from "./api/expose.js";
import { exposeOnWrappers } from "./api/wrappers.js";
import { listen } from "./builtins.js";
import { LIFECYCLE_EVENTS } from "./calls/lifecycle-event.js";
import { observeTree } from "./dom/observer.js";
import { watchMarkup } from "./dom/watch-markup.js";
import { addFormListeners, wrapSubmitMethods } from "./forms/session.js";
import { resetPeerIdentity } from "./frames/peers.js";
import { dropClosedPeers, leaveFrameTree, receive } from "./frames/protocol.js";
import { listenForMessages, setReceiver } from "./frames/transport.js";
import { hasNativeApi } from "./native/browser.js";
import { installNativeEngine } from "./native/engine.js";
import { installPolyfillEngine } from "./polyfill-engine.js";
import { addStabilityMethods, STABILITY_METHODS } from "./stability/methods.js";
import { getCurrentState, isContext, trackDocuments } from "./state.js";
import { runAfterDelay } from "./tasks.js";

/** Finds the parser's shadow roots, and a new document that reuses this window. */
const scanDocument = () => observeTree(getCurrentState().document);

/** A frame's first document can reuse the window of the initial blank one, and runs no init script. */
function onPageHide() {
  if (document.URL === "about:blank") runAfterDelay(0, scanDocument);
}

export function installApi() {
  const engine = hasNativeApi ? installNativeEngine() : installPolyfillEngine();
  exposeInterfaces({
    ToolActivatedEvent,
    ToolCancelEvent,
    ToolObservationEvent,
    ToolWillExecuteEvent,
  });
  const types = ["toolchange", "toolobservation", ...Object.keys(LIFECYCLE_EVENTS)];
  addStabilityMethods(engine.prototype);
  for (const type of types) addEventHandler(engine.prototype, type, isContext);
  WATCHED: exposeOnWrappers([...STABILITY_METHODS, ...types.map((type) => `on${type}`)]);

  // `document.open()` erases the window's listeners, so this is repeated as the document changes.
  const addWindowListeners = () => {
    listen(window, "DOMContentLoaded", scanDocument);
    addFormListeners(window);
    engine.addListeners(window);
    listenForMessages();
    // Only where needed, because a `pagehide` listener disables Chromium's fast shutdown of a tab.
    if (window !== top) listen(window, "pagehide", leaveFrameTree);
    if (document.URL === "about:blank") listen(window, "pagehide", onPageHide);
    dropClosedPeers();
  };
  // On the native engine too: a child frame without an origin-trial token runs the polyfill engine,
  // and asks its parent for the policy.
  setReceiver(receive);
  wrapSubmitMethods();
  watchMarkup(addWindowListeners);
  trackDocuments(engine, (state) => {
    resetPeerIdentity();
    addWindowListeners();
    engine.start(state);
    scanDocument();
  });
  getCurrentState();
}

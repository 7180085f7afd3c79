// `WebSocket` and `EventSource`.
import { closeEndpoint, trackEndpoint, trackMessageHandlers } from "./endpoints.js";
import { describeUrl } from "./urls.js";
import { addCallHook, addConstructHook, getPrototype } from "./wrap.js";

export function trackSockets() {
  for (const name of ["WebSocket", "EventSource"]) {
    addConstructHook(name, (socket) => {
      const details = describeUrl(socket.url);
      trackEndpoint(socket, details.label).connect(details);
    });
    addCallHook(getPrototype(name), "close", closeEndpoint);
    trackMessageHandlers(name);
  }
  addCallHook(getPrototype("WebSocket"), "send", (socket) => trackEndpoint(socket).expectReply());
}

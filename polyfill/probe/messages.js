// Message channels, broadcast channels and `window.postMessage`.
import { listen, Map, postTaskLast, WeakMap, WeakRef } from "../harness/natives.js";
import { getCallSite } from "./call-sites.js";
import { closeEndpoint, trackEndpoint, trackMessageHandlers } from "./endpoints.js";
import { cancelTask, completeTask, startTask } from "./tasks.js";
import { addCallHook, addConstructHook, getPrototype } from "./wrap.js";

/** @typedef {import("./tasks.js").Task} Task */

/** The undelivered messages of each port of a local channel. @type {WeakMap<object, Task[]>} */
const outboxes = new WeakMap();
/**
 * For each port of a local channel, the call site that set its peer's `onmessage`.
 * @type {WeakMap<object, import("./call-sites.js").CallSite>}
 */
const receiverCallSites = new WeakMap();
/** @type {WeakMap<object, object>} */
const peers = new WeakMap();

export function trackMessages() {
  trackPorts();
  trackBroadcasts();

  // Wrapping `window.postMessage` would change `event.source`, so a chain of window messages is
  // followed from the receiving end: each one is pending until the next could have arrived.
  listen(window, "message", () => {
    const task = startTask("message", { label: "window" });
    postTaskLast(() => completeTask(task));
  });
}

function trackPorts() {
  addConstructHook("MessageChannel", ({ port1, port2 }) => {
    outboxes.set(port1, []).set(port2, []);
    for (const [port, peer] of [
      [port1, port2],
      [port2, port1],
    ]) {
      peers.set(port, peer);
      listen(port, "message", () => {
        // If the peer has posted nothing here, it was transferred, and this message is a reply.
        completeTask(outboxes.get(peer)?.shift() ?? outboxes.get(port)?.shift());
      });
    }
  });
  addCallHook(getPrototype("MessagePort"), "postMessage", (port) => {
    const outbox = outboxes.get(port);
    if (outbox) outbox.push(startTask("message", { owner: port }));
    else trackEndpoint(port, "a message port").expectReply();
  });
  trackMessageHandlers("MessagePort");
  addCallHook(
    getPrototype("MessagePort"),
    "onmessage",
    (port, [handler]) => {
      const peer = peers.get(port);
      if (peer && handler) receiverCallSites.set(peer, getCallSite("listen", handler));
    },
    "set",
  );
  addCallHook(getPrototype("MessagePort"), "close", (port) => {
    outboxes.get(port)?.splice(0).forEach(cancelTask);
    closeEndpoint(port);
  });
}

function trackBroadcasts() {
  /** @type {Map<string, WeakRef<BroadcastChannel>[]>} */
  const members = new Map();
  /** @type {WeakMap<object, Task[]>} */
  const inboxes = new WeakMap();
  addConstructHook("BroadcastChannel", (channel) => {
    const alive = members.get(channel.name)?.filter((member) => member.deref()) ?? [];
    members.set(channel.name, [...alive, new WeakRef(channel)]);
    inboxes.set(channel, []);
    listen(channel, "message", () => completeTask(inboxes.get(channel)?.shift()));
  });
  addCallHook(getPrototype("BroadcastChannel"), "postMessage", (sender) => {
    for (const member of members.get(sender.name) ?? []) {
      const receiver = member.deref();
      if (receiver && receiver !== sender) inboxes.get(receiver)?.push(startTask("message"));
    }
  });
  addCallHook(getPrototype("BroadcastChannel"), "close", (channel) => {
    inboxes.get(channel)?.forEach(cancelTask);
    inboxes.delete(channel);
  });
}

/**
 * Starts a `reply` task if a message transfers a local port, and returns whether it did.
 * @param {any} options The second argument of `postMessage`.
 */
export function expectReplyOnPort(options) {
  const transfer = Array.isArray(options) ? options : options?.transfer;
  const port = Array.isArray(transfer) && transfer.find((item) => outboxes.has(item));
  if (!port) return false;
  const callSite = receiverCallSites.get(port);
  outboxes.get(port)?.push(startTask("reply", { label: "a message port", callSite }));
  return true;
}

// Discovery and tool sharing between the documents of one tab. A new document sends "hello" to every
// window, and those that run the polyfill reply "welcome". Each then pushes its changes to the peers
// that may see them, so a listing does not depend on an unresponsive frame.
/** @import { DocumentState, Peer, Tool } from "../types.js" */
/** @import { Sender } from "./transport.js" */
import { Map, Set } from "../builtins.js";
import { flushMutations } from "../dom/observer.js";
import { engine, getCurrentState } from "../state.js";
import { isVisibleTo, notifyRegistryChange } from "../tools/registry.js";
import { peers, sendToPeer } from "./peers.js";
import { resolvePolicyLocally, sendPolicy, setPolicy } from "./policy.js";
import { dropPeer, endCall, servePeer } from "./remote-calls.js";
import { getAllWindows, parentWindow } from "./tree.js";

/** The members of a tool that can be cloned and shared. @param {Tool} tool */
const describeTool = ({ run, callback, exposedTo, signal, signature, form, ...description }) =>
  description;

/** @param {Peer} peer @param {Tool} tool @param {boolean} isAdded @param {boolean} [quiet] No `toolchange`. */
function sendChange(peer, tool, isAdded, quiet = tool.hidden) {
  if (!isVisibleTo(peer, tool)) return;
  sendToPeer(peer, "change", { name: tool.name, tool: isAdded && describeTool(tool), quiet });
}

/** @param {Tool} tool @param {boolean} isAdded */
export function broadcastChange(tool, isAdded) {
  for (const peer of peers.values()) sendChange(peer, tool, isAdded);
}

/** @param {DocumentState} state @param {any} message @param {Sender} sender */
function onHandshake(state, { type, from: id }, { window: source, origin, tools }) {
  const sameOrigin = !!tools;
  if (!source || source === window || source.top !== top) return;
  // A frame shows one document at a time.
  for (const peer of peers.values()) if (peer.window === source && peer.id !== id) dropPeer(peer);
  if (!peers.has(id)) {
    peers.set(id, { id, window: source, origin, sameOrigin, tools: tools ?? new Map() });
  }
  const peer = peers.get(id);
  if (peer?.window !== source) return;
  if (type === "hello") sendToPeer(peer, "welcome");
  flushMutations();
  if (!sameOrigin) for (const tool of state.tools.values()) sendChange(peer, tool, true, true);
  sendPolicy(state, peer);
  notifyRegistryChange();
}

/** @param {any} message @param {Sender} sender */
export function receive(message, sender) {
  const state = getCurrentState();
  const { type, from, name, tool } = message ?? {};
  if (type === "hello" || type === "welcome") return onHandshake(state, message, sender);

  // `event.source` is null for a message whose document has since unloaded.
  const peer = peers.get(from);
  if (peer?.origin !== sender.origin || (sender.window ?? peer.window) !== peer.window) return;
  if (type === "bye") dropPeer(peer);
  if (type === "policy" && peer.window === parentWindow) {
    setPolicy(state, message.allowed === true, message.composable === true);
  }
  if (type === "call") servePeer(state, peer, message);
  if (type === "end") endCall(peer, message);
  if (type === "change") {
    if (!peer.sameOrigin) tool ? peer.tools.set(name, tool) : peer.tools.delete(name);
    if (!message.quiet && !peer.denied) engine.onToolChange?.(state);
    notifyRegistryChange();
  }
}

/** @param {DocumentState} state */
export function joinFrameTree(state) {
  // A parent in a shadow tree cannot be reached from the top window.
  for (const other of new Set([...getAllWindows(), parentWindow])) {
    if (other !== window) sendToPeer({ window: other, origin: "*" }, "hello");
  }
  resolvePolicyLocally(state);
}

/** @param {Pick<PageTransitionEvent, "persisted" | "isTrusted">} event */
export function leaveFrameTree({ persisted, isTrusted }) {
  if (isTrusted && !persisted) for (const peer of peers.values()) sendToPeer(peer, "bye");
}

/** A frame in another process may be removed before it can send "bye". */
export function dropClosedPeers() {
  for (const peer of peers.values()) if (peer.window.closed) dropPeer(peer);
}

// Calls whose caller and tool are in different documents.
/** @import { CallRequest, CallResponse, DocumentState, Peer } from "../types.js" */
import { Map, Promise } from "../builtins.js";
import { serveCall } from "../calls/serve-call.js";
import { runAfterDelay } from "../tasks.js";
import { notifyRegistryChange } from "../tools/registry.js";
import { createUniqueId } from "../unique-id.js";
import { peers, sendToPeer } from "./peers.js";

/** A frame that is busy for longer is listed in its last known state. */
const FLUSH_TIMEOUT_MS = 1000;

/**
 * The calls in either direction. `end` delivers the response of an outgoing call, and cancels an
 * incoming one.
 * @type {Map<string, {peer: Peer, end: (response: CallResponse) => void}>}
 */
const pendingCalls = new Map();

/**
 * Returns the function that cancels the call.
 * @param {Peer} peer
 * @param {CallRequest} request
 * @param {(response: CallResponse) => void} onResponse
 */
export function callPeer(peer, request, onResponse) {
  const id = createUniqueId();
  pendingCalls.set(id, { peer, end: onResponse });
  sendToPeer(peer, "call", { ...request, id });
  return () => pendingCalls.delete(id) && sendToPeer(peer, "end", { id });
}

/**
 * Resolves once every message that `peer` has sent so far has arrived. Messages are ordered, so the
 * response to a call that names no tool follows them all.
 * @param {Peer} peer
 */
export const flushPeer = (peer) =>
  new Promise((resolve) => {
    callPeer(peer, { name: "", toolId: 0, inputJson: "" }, resolve);
    runAfterDelay(FLUSH_TIMEOUT_MS, /** @type {() => void} */ (resolve));
  });

/** @param {DocumentState} state @param {Peer} peer @param {CallRequest & {id: string}} request */
export function servePeer(state, peer, request) {
  const { id } = request;
  const end = serveCall(state, request, peer, (response) => {
    if (pendingCalls.delete(id)) sendToPeer(peer, "end", { id, ...response });
  });
  pendingCalls.set(id, { peer, end });
}

/** @param {Peer} peer @param {{id: string} & CallResponse} message */
export function endCall(peer, message) {
  const call = pendingCalls.get(message.id);
  if (call?.peer !== peer) return;
  pendingCalls.delete(message.id);
  call.end(message);
}

/** Removes a document that has unloaded, and ends the calls to and from it. @param {Peer} peer */
export function dropPeer(peer) {
  peers.delete(peer.id);
  for (const id of pendingCalls.keys()) endCall(peer, { id, failure: "AbortError" });
  notifyRegistryChange();
}

/** @import { DocumentState, Peer, ToolOwner } from "../types.js" */
import { Map, ownOrigin } from "../builtins.js";
import { createUniqueId } from "../unique-id.js";
import { send } from "./transport.js";

/** The other documents that have completed the handshake, by id. @type {Map<string, Peer>} */
export const peers = new Map();

/** Distinguishes this document from others that its frame shows before or after it. */
export let ownId = "";

export function resetPeerIdentity() {
  ownId = createUniqueId();
  peers.clear();
}

/** @param {DocumentState} state @returns {ToolOwner} */
export const getOwnOwner = ({ tools }) => ({ id: ownId, window, origin: ownOrigin, tools });

/** False once the document has navigated or its frame is removed. @param {ToolOwner} owner */
export const isDocumentConnected = ({ id, window }) =>
  !window.closed && (id === ownId || peers.has(id));

/** @param {{window: Window, origin: string}} peer @param {string} type @param {object} [body] */
export const sendToPeer = ({ window, origin }, type, body) =>
  send(window, origin, { type, from: ownId, ...body });

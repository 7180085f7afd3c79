/** @import { DocumentState, ToolOwner } from "../types.js" */
import { checkAccess } from "../api/access.js";
import { convertListOptions } from "../api/convert.js";
import { createToolItem, getToolReference } from "../api/tool.js";
import { getOwnOwner, peers } from "../frames/peers.js";
import { runAfterPolicy } from "../frames/policy.js";
import { flushPeer } from "../frames/remote-calls.js";
import { getAllWindows } from "../frames/tree.js";
import { waitForNextTask } from "../tasks.js";
import { parseTrustworthyOrigins } from "./origins.js";

/** By code unit. @type {(a: {name: string}, b: {name: string}) => number} */
export const compareNames = (a, b) => +(a.name > b.name) - +(a.name < b.name);

/** @param {ToolOwner} owner */
const createItems = (owner) =>
  [...owner.tools.values()]
    .filter((tool) => !tool.hidden)
    .map((tool) => createToolItem(owner, tool));

/** @param {DocumentState} state @param {unknown} options */
export function listTools(state, options) {
  const { fromOrigins } = convertListOptions(options, "options");
  return runAfterPolicy(state, async () => {
    checkAccess(state);
    const origins = parseTrustworthyOrigins(fromOrigins);
    const allowedPeers = [...peers.values()].filter((peer) => !peer.window.closed && !peer.denied);
    const sameOriginPeers = allowedPeers.filter((peer) => peer.sameOrigin);
    const crossOriginPeers = allowedPeers.filter(
      (peer) => !peer.sameOrigin && origins.includes(peer.origin),
    );
    const items = [getOwnOwner(state), ...sameOriginPeers].flatMap(createItems);
    for (const flushed of [waitForNextTask(), ...crossOriginPeers.map(flushPeer)]) await flushed;

    const windows = getAllWindows();
    // Frames in shadow trees are not in `windows`; the shift makes their index of -1 sort last.
    const getFrameIndex = (/** @type {unknown} */ item) =>
      windows.indexOf(getToolReference(item).owner.window) >>> 0;
    return [...items, ...crossOriginPeers.flatMap(createItems)].sort(
      (a, b) => compareNames(a, b) || getFrameIndex(a) - getFrameIndex(b),
    );
  });
}

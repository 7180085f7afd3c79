/** @import { DocumentState, Peer, Tool } from "../types.js" */
import { Set } from "../builtins.js";
import { createInvalidStateError, createNotAllowedError } from "../errors.js";
import { broadcastChange } from "../frames/protocol.js";
import { engine, isActive } from "../state.js";
import { watcher } from "../watcher.js";

const NAME = /^[\w.-]{1,128}$/;

let lastToolId = 0;
export const createToolId = () => ++lastToolId;

/**
 * Called after a change to the registry of this document or of a peer. The arguments are given for
 * a change in this document.
 * @type {Set<(tool?: Tool, isAdded?: boolean) => void>}
 */
export const registryListeners = new Set();

/** @param {Tool} [tool] @param {boolean} [isAdded] */
export function notifyRegistryChange(tool, isAdded) {
  for (const listener of registryListeners) listener(tool, isAdded);
}

/** The draft's tools are not subject to the `tools` policy. @param {Peer} peer @param {Tool} tool */
export const isVisibleTo = (peer, tool) =>
  (!peer.denied || tool.draft) && (peer.sameOrigin || tool.exposedTo.includes(peer.origin));

/** Throws unless `name` is valid and unused. @param {DocumentState} state @param {string} name */
export function checkName(state, name) {
  // A page's `abort` listener runs before ours, and may register the name again.
  const existing = state.tools.get(name);
  if (existing?.signal?.aborted) removeTool(state, existing);
  if (state.tools.has(name)) throw createInvalidStateError(`Duplicate tool name '${name}'`);
  if (!NAME.test(name)) throw createInvalidStateError(`A tool name must match ${NAME}`);
}

/** @param {DocumentState} state @param {Tool} tool @param {boolean} isAdded */
function publishChange(state, tool, isAdded) {
  if (!tool.hidden) {
    WATCHED: isAdded ? watcher.onToolAdded(tool) : watcher.onToolRemoved(tool);
    engine.onToolChange?.(state);
  }
  broadcastChange(tool, isAdded);
  notifyRegistryChange(tool, isAdded);
}

/** @param {DocumentState} state @param {Tool} tool */
export function addTool(state, tool) {
  state.tools.set(tool.name, tool);
  publishChange(state, tool, true);
}

/** @param {DocumentState} state @param {Tool} tool */
export function removeTool(state, tool) {
  if (state.tools.get(tool.name) !== tool) return;
  state.tools.delete(tool.name);
  publishChange(state, tool, false);
}

/**
 * @param {DocumentState} state
 * @param {string} name
 * @param {unknown} error
 * @param {HTMLFormElement} [form] The form whose registration failed.
 */
export function reportRejection(state, name, error, form) {
  if (isActive(state)) watcher.onRegistrationRejected(name, error, state.tools.get(name), form);
}

/** Removes the tools that the `tools` policy turns out to deny. @param {DocumentState} state */
export function revokeTools(state) {
  for (const tool of state.tools.values()) {
    if (tool.draft) continue;
    removeTool(state, tool);
    reportRejection(state, tool.name, createNotAllowedError());
  }
}

// The permissions policies `tools` and the draft's `tool-composition`, which a browser without them
// ignores. Each document computes them for its children, since only it can read their `allow`.
/** @import { DocumentState, Peer } from "../types.js" */
import { rejectOnThrow } from "../api/expose.js";
import { ownOrigin, Promise } from "../builtins.js";
import { getShadowElements } from "../dom/shadow-elements.js";
import { isActive } from "../state.js";
import { runAfterDelay } from "../tasks.js";
import { revokeTools } from "../tools/registry.js";
import { watcher } from "../watcher.js";
import { isAllowedInFrame } from "./allow-attribute.js";
import { peers, sendToPeer } from "./peers.js";
import { parentWindow } from "./tree.js";

/** A cross-origin parent that does not reply within this time has no polyfill, and allows nothing. */
const POLICY_TIMEOUT_MS = 5000;

/** @param {Peer} peer */
function findFrameElement({ window: child }) {
  return [...document.querySelectorAll("iframe"), ...getShadowElements()].find(
    (frame) => frame.contentWindow === child,
  );
}

/** Sends the policy to `peer`, if it is a child. @param {DocumentState} state @param {Peer} peer */
export function sendPolicy({ allowed, composable }, peer) {
  const frame = peer.sameOrigin ? peer.window.frameElement : findFrameElement(peer);
  // A page may have replaced its own `parent`, which only same-origin readers see.
  const isChild = peer.sameOrigin
    ? frame?.ownerDocument === document
    : peer.window.parent === window;
  if (allowed === undefined || !isChild) return;
  const allows = (/** @type {string} */ feature) =>
    isAllowedInFrame(feature, frame, peer.origin, peer.sameOrigin);
  peer.denied = !allowed || !allows("tools");
  sendToPeer(peer, "policy", {
    allowed: !peer.denied,
    composable: composable && allows("tool-composition"),
  });
}

/** @param {DocumentState} state @param {boolean} allowed @param {boolean} [composable] */
export function setPolicy(state, allowed, composable) {
  state.composable = composable && !state.compositionDeniedByHeader;
  state.allowed = allowed;
  WATCHED: if (!allowed || state.deniedByHeader) {
    state.allowed = false;
    revokeTools(state);
  }
  for (const peer of peers.values()) sendPolicy(state, peer);
  for (const resume of state.policyWaiters?.splice(0) ?? []) resume();
}

/** Sets the policy where no parent will send one: in the top frame, or under a same-origin parent without the polyfill. @param {DocumentState} state */
export function resolvePolicyLocally(state) {
  if ([...peers.values()].some((peer) => peer.window === parentWindow)) return;
  if (parentWindow !== window && !frameElement) return;
  const allows = (/** @type {string} */ feature) =>
    isAllowedInFrame(feature, frameElement, ownOrigin, true);
  setPolicy(state, allows("tools"), allows("tool-composition"));
}

/**
 * Runs `operation` once the policy is known, which is synchronously unless a cross-origin
 * ancestor has yet to reply.
 * @template T
 * @param {DocumentState} state
 * @param {() => Promise<T>} operation
 * @returns {Promise<T>}
 */
export function runAfterPolicy(state, operation) {
  if (state.allowed !== undefined || !isActive(state)) return operation();
  if (!state.policyWaiters) {
    state.policyWaiters = [];
    WATCHED: state.policyWaiters.push(watcher.onTaskStarted());
    runAfterDelay(POLICY_TIMEOUT_MS, () => state.allowed ?? setPolicy(state, false));
  }
  return new Promise((resolve) =>
    state.policyWaiters?.push(() => resolve(rejectOnThrow(operation))),
  );
}

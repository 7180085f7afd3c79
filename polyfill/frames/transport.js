// Delivers messages between documents: by a synchronous call within an origin, and by `postMessage`
// across origins, where the browser authenticates the sender.
/** @import { Peer } from "../types.js" */

import { listen, ownOrigin } from "../builtins.js";
import { patchProperty } from "../patches.js";
import { getCurrentState } from "../state.js";

const TAG = "webmcp-polyfill";
const RECEIVER = Symbol.for(TAG);

/**
 * @typedef {object} Sender
 * @property {Window | null} window
 * @property {string} origin
 * @property {Peer["tools"]} [tools] Its registry, which only a direct call can pass.
 */

/** @type {(message: any, sender: Sender) => void} */
let receive;

/** @param {MessageEvent} event */
function onMessage(event) {
  const { data, origin, source, isTrusted } = event;
  if (!isTrusted || !data?.[TAG]) return;
  event.stopImmediatePropagation();
  receive(data[TAG], { window: /** @type {Window} */ (source), origin });
}

/** Listens before the page, which then never receives these messages. Idempotent. */
export const listenForMessages = () => listen(window, "message", onMessage);

/** @param {typeof receive} receiver */
export function setReceiver(receiver) {
  receive = receiver;
  patchProperty(window, RECEIVER, { value: receiver, configurable: true });
}

/** @param {any} target @param {string} origin @param {object} message */
export function send(target, origin, message) {
  let targetReceiver;
  try {
    targetReceiver = target[RECEIVER];
  } catch {
    // An opaque origin cannot be named as a target.
    target.postMessage({ [TAG]: message }, /^(null|file:)/.test(origin) ? "*" : origin);
  }
  targetReceiver?.(message, { window, origin: ownOrigin, tools: getCurrentState().tools });
}

// The browser fires `toolactivated` and `toolcancel` without a call id. This module assigns each to
// a call, so that the page receives it once and in lifecycle order.
import { listen } from "../builtins.js";

/** Returns whether the event is part of the lifecycle; if not, it is stopped. @typedef {(trusted: Event) => unknown} EventHandler */

/** @type {EventHandler | undefined} */
let nextHandler;

/**
 * Handles the browser's next event, which comes in the task where it has just run a callback,
 * aborted its signal or submitted a form.
 * @param {EventHandler} handler
 */
export function claimNextEvent(handler) {
  nextHandler = handler;
}

/**
 * @param {EventTarget} context
 * @param {string} type
 * @param {(trusted: any) => unknown} onUnclaimed
 */
export function routeEvents(context, type, onUnclaimed) {
  listen(context, type, (event) => {
    if (!event.isTrusted) return;
    const handler = nextHandler ?? onUnclaimed;
    nextHandler = undefined;
    if (!handler(event)) event.stopImmediatePropagation();
  });
}

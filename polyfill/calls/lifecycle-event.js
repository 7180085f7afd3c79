/** @import { LifecycleDetail, LifecycleType } from "../agent.js" */
/** @import { DocumentState } from "../types.js" */
import { ToolActivatedEvent, ToolCancelEvent, ToolWillExecuteEvent } from "../api/events.js";
import { getWrappers } from "../api/wrappers.js";
import { assign, dispatch, Event } from "../builtins.js";
import { getContext, isActive } from "../state.js";
import { watcher } from "../watcher.js";

/** Every lifecycle event, with its class. */
export const LIFECYCLE_EVENTS = {
  toolwillexecute: ToolWillExecuteEvent,
  toolexecuting: Event,
  toolactivated: ToolActivatedEvent,
  toolprogress: Event,
  toolcomplete: Event,
  toolerror: Event,
  toolcancel: ToolCancelEvent,
};

/**
 * @typedef {object} FireOptions
 * @property {(promise: unknown) => void} [onWait] Lets listeners veto or defer the call.
 * @property {Event} [trusted] The browser's own event, which replaces ours on the context.
 */

/**
 * Notifies the watcher, then fires on the window and on the context. False if a listener cancelled it.
 * @param {DocumentState} state
 * @param {LifecycleType} type
 * @param {LifecycleDetail} detail
 * @param {FireOptions} options
 */
export function fireLifecycleEvent(state, type, detail, { onWait, trusted } = {}) {
  WATCHED: watcher.onLifecycleEvent(type, detail);
  // An abort listener may have removed the frame, and an event in a detached one crashes Chromium.
  if (!isActive(state)) return true;
  const { toolName, ...rest } = detail;
  const init = { toolName, onWait, cancelable: !!onWait };
  let isAllowed = true;
  /** @type {EventTarget[]} */
  const targets = [window, getContext(state)];
  WATCHED: targets.push(...getWrappers(state));
  for (const target of targets) {
    const event = (target === state.context && trusted) || new LIFECYCLE_EVENTS[type](type, init);
    // Chromium's own classes have `toolName` as a getter, which cannot be assigned.
    assign(event, "toolName" in event ? rest : detail);
    if (event !== trusted && !dispatch(target, event)) isAllowed = false;
  }
  return isAllowed;
}

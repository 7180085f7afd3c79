// Finite animations and transitions whose events the page listens for.
import { listen, Promise, postTaskLast, Set, WeakMap, WeakRef } from "../harness/natives.js";
import { clockTimers, getPageTime, getSkippedTime } from "./clock.js";
import { onListenerOfType } from "./listeners.js";
import { runAfterNextFrame } from "./rendering.js";
import { cancelTask, completeTask, observePromise, startTask } from "./tasks.js";
import { addCallHook, getPrototype } from "./wrap.js";

const ANIMATION_EVENTS = ["animationstart", "animationend"];
const TRANSITION_EVENTS = ["transitionstart", "transitionend"];
/**
 * Few pages need this event, so a node that listens for it is taken for a library's delegation
 * root, which listens for every type. Its listeners count only if a descendant has a handler.
 */
const DELEGATION_EVENT = "animationiteration";

/** @type {WeakMap<object, Set<string>>} */
const listenedTypes = new WeakMap();
/** @type {Set<WeakRef<Node>>} */
const listeningNodes = new Set();
/** @type {WeakSet<Animation>} */
const trackedAnimations = new WeakSet();
/** The skipped time that each animation already includes. @type {WeakMap<Animation, number>} */
const appliedSkips = new WeakMap();
let lastAppliedSkip = 0;

/** Reports an animation as a task when the page listens for its events or reads its promises. */
export function trackAnimations() {
  for (const type of [...ANIMATION_EVENTS, ...TRANSITION_EVENTS, DELEGATION_EVENT]) {
    onListenerOfType(type, recordListener, [HTMLElement.prototype]);
  }
  const prototype = getPrototype("Animation");
  addCallHook(prototype, "finished", trackAnimation, "get");
  addCallHook(
    prototype,
    "ready",
    (_, __, ready) => observePromise(ready, startTask("render")),
    "get",
  );
  onListenerOfType("finish", (target) => target instanceof Animation && trackAnimation(target), [
    prototype,
  ]);
  addCallHook(
    getPrototype("ViewTransition"),
    "finished",
    (_, __, finished) =>
      observePromise(finished, startTask("render", { label: "view transition" })),
    "get",
  );
  // `findAnimations` would miss an animation that has just ended and whose event is still queued.
  for (const type of ["animationstart", "transitionrun"]) {
    listen(window, type, ({ target }) => listeningNodes.size && trackAnimationsIn(target));
  }
}

/** Starts tasks for CSS animations and transitions, which begin without any call. */
export function findAnimations() {
  const roots = new Set();
  listeningNodes.forEach((reference) => {
    const node = reference.deref();
    if (node) roots.add(node.isConnected ? node.getRootNode() : document);
    else listeningNodes.delete(reference);
  });
  roots.forEach(trackAnimationsIn);
}

/** Moves the document's finite animations forward by the time that the clock has skipped. */
export function synchronizeAnimations() {
  for (const animation of document.getAnimations()) synchronizeAnimation(animation);
  lastAppliedSkip = getSkippedTime();
}

/** @param {Animation} animation */
function synchronizeAnimation(animation) {
  const skip = getSkippedTime() - (appliedSkips.get(animation) ?? lastAppliedSkip);
  const remaining = getRemainingTime(animation);
  appliedSkips.set(animation, getSkippedTime());
  if (!Number.isFinite(remaining)) return;
  if (skip >= remaining) animation.finish();
  else animation.currentTime = Number(animation.currentTime) + skip * animation.playbackRate;
}

/**
 * Returns the milliseconds until `animation` ends. The result is not finite if it is not running,
 * repeats forever or is driven by scrolling.
 * @param {Animation} animation
 */
function getRemainingTime({ playState, effect, currentTime, playbackRate }) {
  if (playState !== "running" || typeof currentTime !== "number") return Infinity;
  const endTime = playbackRate < 0 ? 0 : Number(effect?.getComputedTiming().endTime);
  return (endTime - currentTime) / playbackRate;
}

/** @param {any} target @param {string} type */
function recordListener(target, type) {
  let types = listenedTypes.get(target);
  if (!types) {
    types = new Set();
    listenedTypes.set(target, types);
    listeningNodes.add(new WeakRef(target instanceof Node ? target : document));
  }
  types.add(type);
}

/**
 * Tracks the CSS animations and transitions in `scope` that have a listener for a coming event.
 * @param {{getAnimations(): Animation[]}} scope
 */
function trackAnimationsIn(scope) {
  for (const animation of scope.getAnimations()) {
    const element = /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
    const isTransition = animation instanceof CSSTransition;
    if (!element || !(isTransition || animation instanceof CSSAnimation)) continue;
    const [startEvent, endEvent] = isTransition ? TRANSITION_EVENTS : ANIMATION_EVENTS;
    const isDelayed = Number(animation.currentTime) <= (animation.effect?.getTiming().delay ?? 0);
    if (hasListener(element, endEvent) || (isDelayed && hasListener(element, startEvent))) {
      trackAnimation(animation);
    }
  }
}

/** @param {Element} element @param {string} type */
function hasListener(element, type) {
  let hasDelegatedHandler = false;
  /** @type {any} */
  let node = element;
  for (; node; node = node.parentNode ?? node.defaultView) {
    hasDelegatedHandler ||= node instanceof Element && hasHandlerProperty(node, type);
    const types = listenedTypes.get(node);
    if (types?.has(type) && (hasDelegatedHandler || !types.has(DELEGATION_EVENT))) return true;
  }
  return false;
}

/**
 * Libraries that delegate events keep an element's handlers on it, directly or in a nested object.
 * @param {any} element
 * @param {string} type
 */
function hasHandlerProperty(element, type) {
  /** @param {unknown} holder */
  const hasKey = (holder) =>
    !!holder &&
    typeof holder === "object" &&
    Object.keys(holder).some((key) => key.toLowerCase().includes(type));
  return hasKey(element) || Object.values(element).some(hasKey);
}

/** @param {Animation} animation */
function trackAnimation(animation) {
  const remaining = getRemainingTime(animation);
  if (trackedAnimations.has(animation) || !Number.isFinite(remaining)) return;
  trackedAnimations.add(animation);
  appliedSkips.set(animation, getSkippedTime());
  const delay = Math.max(0, Math.round(remaining));
  /** @type {import("./clock.js").ClockTimer} */
  const timer = {
    due: getPageTime() + delay,
    isFrequent: true,
    task: startTask("animation", { delay }),
    run() {
      clockTimers.delete(timer);
      if (Number.isFinite(getRemainingTime(animation))) animation.finish();
      // The events are dispatched with the next real frame.
      return new Promise((resolve) => runAfterNextFrame(() => resolve(undefined)));
    },
  };
  clockTimers.add(timer);
  /** @param {typeof cancelTask} endTask */
  const end = (endTask) => {
    clockTimers.delete(timer);
    trackedAnimations.delete(animation);
    endTask(timer.task);
  };
  // The element's own end event is dispatched later in the same frame.
  listen(animation, "finish", () => end((task) => postTaskLast(() => completeTask(task))));
  listen(animation, "cancel", () => end(cancelTask));
}

// Timers, animation frames and idle callbacks.
import { apply, globals, Map } from "../harness/natives.js";
import {
  clockTimers,
  getPageTime,
  getRealTime,
  getSkippedTime,
  hasNativePerformance,
} from "./clock.js";
import { preventIdleStall } from "./idle-stall.js";
import { cancelTask, completeTask, startTask } from "./tasks.js";
import { getPageWrapper, wrapGlobal } from "./wrap.js";

/**
 * @typedef {import("./clock.js").ClockTimer & {nativeHandle?: unknown}} PageTimer
 * @typedef {Map<unknown, PageTimer>} Timers By the handle that the page holds.
 */

const FRAME_MS = 16;
const IDLE_PERIOD_MS = 50;
const FREQUENT_DELAY_MS = 50;
const { max } = Math;

/** The timers may be wrapped more than once. Only the latest wrappers report tasks. */
let layerCount = 0;

/** Whether another init script, such as Playwright's `page.clock`, controls the page's timers. */
export const hasFakeClock = () => layerCount > 1 || !hasNativePerformance;

/** Converts a delay argument without running any of the page's code. @param {unknown} delay */
export const toMilliseconds = (delay) =>
  (typeof delay === "number" || typeof delay === "string") && +delay > 0 ? max(0, +delay | 0) : 0;

export function trackTimers() {
  installLayer();
  // A fake clock hides the page's timers behind its own, so it is wrapped again. The root element
  // is inserted after the last init script and before the page's first script.
  new MutationObserver((_, observer) => {
    observer.disconnect();
    if (getPageWrapper("setTimeout")) installLayer();
  }).observe(document, { childList: true });
}

function installLayer() {
  const layer = ++layerCount;
  /** @type {typeof wrapGlobal} */
  const wrapLayer = (name, trap) =>
    wrapGlobal(name, (original, self, args) =>
      layer < layerCount ? apply(original, self, args) : trap(original, self, args),
    );
  trackTimeouts(wrapLayer);
  trackCallbacks(wrapLayer, "frame", "requestAnimationFrame", "cancelAnimationFrame");
  trackCallbacks(wrapLayer, "idle", "requestIdleCallback", "cancelIdleCallback");
}

/** @param {typeof wrapGlobal} wrapLayer */
function trackTimeouts(wrapLayer) {
  const { setTimeout, setInterval, clearTimeout } = globals;
  /** `clearTimeout` and `clearInterval` each cancel both kinds of timer. @type {Timers} */
  const timers = new Map();

  /** Code in a string cannot be wrapped, so the browser evaluates it in a task of its own. @param {unknown} code */
  const evaluateCode = (code) => {
    const task = startTask("task");
    setTimeout(() => completeTask(task));
    setTimeout(code);
  };

  for (const [kind, name] of [
    ["timer", "setTimeout"],
    ["interval", "setInterval"],
  ]) {
    wrapLayer(name, (original, self, args) => {
      const handler = args[0];
      const isFunction = typeof handler === "function";
      if (!isFunction && (!handler || hasFakeClock())) return apply(original, self, args);
      const delay = toMilliseconds(args[1]);
      const callbackArgs = args.length > 2 ? args.slice(2) : [];
      let isRescheduled = false;

      const fire = () => {
        const callSite = timer.task?.callSite;
        completeTask(timer.task);
        if (kind === "timer") removeTimer(timers, handle);
        else {
          timer.task = startTask(kind, { delay, callSite });
          timer.due = getPageTime() + delay;
          if (isRescheduled) timer.nativeHandle = setInterval(fire, delay);
          isRescheduled = false;
        }
        return isFunction ? apply(handler, globals, callbackArgs) : evaluateCode(handler);
      };
      /** @type {PageTimer} */
      const timer = {
        due: getPageTime() + delay,
        isFrequent: delay < FREQUENT_DELAY_MS,
        run() {
          clearTimeout(timer.nativeHandle);
          isRescheduled = true;
          fire();
        },
        reschedule(remaining) {
          clearTimeout(timer.nativeHandle);
          isRescheduled = true;
          timer.nativeHandle = setTimeout(fire, remaining);
        },
      };
      if (isFunction) args[0] = fire;
      const handle = apply(original, self, args);
      timer.nativeHandle = handle;
      if (!isFunction) timer.reschedule?.(delay);
      timer.task = startTask(kind, { delay, owner: handler, pageWrapper: getPageWrapper(name) });
      addTimer(timers, handle, timer);
      return handle;
    });
  }
  trackCancellation(wrapLayer, "clearTimeout", timers);
  trackCancellation(wrapLayer, "clearInterval", timers);
}

/**
 * @param {typeof wrapGlobal} wrapLayer
 * @param {"frame" | "idle"} kind
 * @param {string} requestName
 * @param {string} cancelName
 */
function trackCallbacks(wrapLayer, kind, requestName, cancelName) {
  const cancel = globals[cancelName];
  /** @type {Timers} */
  const timers = new Map();

  wrapLayer(requestName, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(original, self, args);
    /** @param {unknown} argument A timestamp or an idle deadline. */
    const fire = (argument) => {
      completeTask(timer.task);
      removeTimer(timers, handle);
      return callback(typeof argument === "number" ? argument + getSkippedTime() : argument);
    };
    args[0] = fire;
    const handle = apply(original, self, args);
    const time = getPageTime();
    /** @type {PageTimer} */
    const timer = {
      due: time + FRAME_MS - (time % FRAME_MS),
      isFrequent: true,
      nativeHandle: handle,
      task: startTask(kind, { owner: callback, pageWrapper: getPageWrapper(requestName) }),
      run() {
        cancel(handle);
        fire(kind === "frame" ? getRealTime() : createIdleDeadline());
      },
    };
    addTimer(timers, handle, timer);
    if (kind === "idle") preventIdleStall(timers);
    return handle;
  });
  trackCancellation(wrapLayer, cancelName, timers);
}

/** @param {typeof wrapGlobal} wrapLayer @param {string} name @param {Timers} timers */
function trackCancellation(wrapLayer, name, timers) {
  wrapLayer(name, (original, self, args) => {
    const handle = typeof args[0] === "string" ? +args[0] : args[0];
    const timer = timers.get(handle);
    if (timer) {
      args[0] = timer.nativeHandle;
      cancelTask(timer.task);
      removeTimer(timers, handle);
    }
    return apply(original, self, args);
  });
}

/** @param {Timers} timers @param {unknown} handle @param {PageTimer} timer */
function addTimer(timers, handle, timer) {
  timers.set(handle, timer);
  clockTimers.add(timer);
}

/** @param {Timers} timers @param {unknown} handle */
function removeTimer(timers, handle) {
  clockTimers.delete(/** @type {PageTimer} */ (timers.get(handle)));
  timers.delete(handle);
}

function createIdleDeadline() {
  const endTime = getRealTime() + IDLE_PERIOD_MS;
  return { didTimeout: false, timeRemaining: () => max(0, endTime - getRealTime()) };
}

// Runs the page's timers in order without waiting for them, and moves its clock to match.
import { send } from "../harness/channel.js";
import { Map, Promise, postTaskLast, Set } from "../harness/natives.js";
import { findAnimations, synchronizeAnimations } from "./animations.js";
import { clockTimers, getPageTime, getRealTime, skipTime } from "./clock.js";
import { getCompletedCallSiteCount, openTasks } from "./tasks.js";
import { hasFakeClock } from "./timers.js";

/**
 * @typedef {import("./clock.js").ClockTimer} ClockTimer
 *
 * @typedef {object} AdvanceRequest
 * @property {number} duration The most page time to skip.
 * @property {number} lastTaskId Python has classified the tasks up to this one.
 * @property {number[]} ignoredCallSites Their tasks do not stop the clock.
 * @property {boolean} isFirst This is the first request of a wait.
 * @property {boolean} isLast No later request of this wait will reach further.
 *
 * @typedef {object} Throttle
 * @property {number} cost The real time that a call site's timers have taken in this wait.
 * @property {number} gap The page time that must pass between two of them.
 * @property {number} notBefore
 */

const CLOCK_KINDS = new Set(["timer", "interval", "frame", "idle", "animation"]);
/** A call site that has used this much real time is throttled more with each further run. */
const BUDGET_MS = 300;
const FREQUENT_BUDGET_MS = 15;
const MIN_GAP_MS = 16;
const MAX_GAP_MS = 4096;
const GAP_FACTOR = 4;
/** The event loop turns that a callback's immediate follow-up, such as a render, gets to finish. */
const MAX_TURNS = 4;
/** After this much real time the command returns, so that Python can check its deadline. */
const MAX_RUN_MS = 200;
const REPORT_INTERVAL_MS = 100;
const { ceil, max, min } = Math;

/** @type {Map<unknown, Throttle>} */
const throttles = new Map();
let acknowledgedCallSiteCount = 0;

/** Must be called with each reply to Python, which follows the report of every earlier request. */
export function acknowledgeCallSites() {
  acknowledgedCallSiteCount = getCompletedCallSiteCount();
}

/**
 * Stops early when the page starts other work, which Python must classify first.
 * @param {AdvanceRequest} request
 */
export async function advanceClock({ duration, lastTaskId, ignoredCallSites, isFirst, isLast }) {
  if (isFirst) throttles.clear();
  const ignoredIds = new Set(ignoredCallSites);
  const hasNewWork = () => {
    let found = false;
    openTasks.forEach(({ id, kind, openCount, callSite }) => {
      const isNew = id > lastTaskId && openCount > 0 && !ignoredIds.has(callSite?.id ?? -1);
      found ||= isNew && !CLOCK_KINDS.has(kind);
    });
    return found;
  };

  findAnimations();
  const stopTime = getRealTime() + MAX_RUN_MS;
  let remaining = duration;
  let unreported = 0;
  let hasRun = false;
  let isIdle = hasFakeClock();
  while (!isIdle && !hasNewWork() && getRealTime() < stopTime) {
    const timer = findNextTimer();
    const delay = timer ? max(0, ceil(getEffectiveDue(timer) - getPageTime())) : Infinity;
    if (!timer || delay > remaining) {
      isIdle = isLast || !hasRun;
      break;
    }
    // `import()` cannot be intercepted, so only Python sees that a callback has started one.
    // Control returns to it on both sides of each call site's first run.
    const isFirstRun = !timer.task?.callSite?.hasCompleted;
    const mayBeLoadingCode = getCompletedCallSiteCount() > acknowledgedCallSiteCount;
    if ((delay && mayBeLoadingCode) || (isFirstRun && remaining < duration)) break;
    skipTime(delay);
    remaining -= delay;
    unreported += delay;
    if (unreported >= (isFirstRun ? 1 : REPORT_INTERVAL_MS)) {
      send({ type: "clock-advanced", ms: unreported }, false);
      unreported = 0;
    }
    hasRun = true;
    await runTimer(timer, hasNewWork);
    findAnimations();
  }
  if (unreported || isIdle) send({ type: "clock-advanced", ms: unreported, idle: isIdle }, false);
  if (remaining < duration) rescheduleTimers();
}

function findNextTimer() {
  /** @type {ClockTimer | undefined} */
  let next;
  let nextDue = Infinity;
  clockTimers.forEach((timer) => {
    const due = getEffectiveDue(timer);
    if (due >= nextDue) return;
    next = timer;
    nextDue = due;
  });
  return next;
}

/** @param {ClockTimer} timer */
const getEffectiveDue = (timer) =>
  max(timer.due, throttles.get(timer.task?.callSite)?.notBefore ?? 0);

/** @param {ClockTimer} timer @param {() => boolean} hasNewWork */
async function runTimer(timer, hasNewWork) {
  const callSite = timer.task?.callSite;
  const startTime = getRealTime();
  try {
    await timer.run();
  } catch (error) {
    reportError(error);
  }
  let turnCount = 0;
  do await new Promise((resolve) => postTaskLast(() => resolve(undefined)));
  while (++turnCount < MAX_TURNS && hasNewWork());

  const throttle = throttles.get(callSite) ?? { cost: 0, gap: 0, notBefore: 0 };
  throttles.set(callSite, throttle);
  throttle.cost += getRealTime() - startTime;
  if (throttle.cost > (timer.isFrequent ? FREQUENT_BUDGET_MS : BUDGET_MS)) {
    throttle.gap = max(MIN_GAP_MS, min(throttle.gap * GAP_FACTOR, MAX_GAP_MS));
    throttle.notBefore = getPageTime() + throttle.gap;
  }
}

function rescheduleTimers() {
  const time = getPageTime();
  clockTimers.forEach((timer) => {
    timer.reschedule?.(max(0, ceil(timer.due - time)));
  });
  synchronizeAnimations();
}

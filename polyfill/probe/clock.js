// The page's clock: real time plus the time that fast-forward has skipped. It is installed at the
// start, because libraries keep references to `Date.now` and `performance.now` from when they load.
import { apply, construct, globals, now, Set } from "../harness/natives.js";
import { getPrototype, wrapConstructor, wrapMember } from "./wrap.js";

/**
 * @typedef {object} ClockTimer Anything that the page has scheduled for a time.
 * @property {number} due In page time.
 * @property {import("./tasks.js").Task} [task]
 * @property {() => unknown} run Runs it now, ahead of the browser's own timer. May return a promise.
 * @property {(delay: number) => void} [reschedule] Moves the browser's own timer.
 * @property {boolean} [isFrequent] It can repeat many times a second.
 */

const { performance } = globals;
const { now: getPerformanceNow } = Performance.prototype;
const { now: getDateNow } = Date;

let skippedTime = 0;

/** @type {Set<ClockTimer>} */
export const clockTimers = new Set();

/** False if an earlier init script has installed a fake clock. */
export const hasNativePerformance = Object.getPrototypeOf(performance) === Performance.prototype;

/** @type {() => number} */
export const getRealTime = hasNativePerformance ? getPerformanceNow.bind(performance) : now;
export const getPageTime = () => getRealTime() + skippedTime;
export const getSkippedTime = () => skippedTime;

/** @param {number} duration In whole milliseconds, so that `Date.now()` stays an integer. */
export function skipTime(duration) {
  skippedTime += duration;
}

export function installClock() {
  /** @type {import("./wrap.js").Trap} */
  const addSkippedTime = (original, self, args) => {
    const time = apply(original, self, args);
    return typeof time === "number" ? time + skippedTime : time;
  };
  wrapMember(Date, "now", addSkippedTime);
  wrapMember(getPrototype("Performance"), "now", addSkippedTime);
  wrapMember(getPrototype("Event"), "timeStamp", addSkippedTime, "get");
  wrapMember(getPrototype("AnimationTimeline"), "currentTime", addSkippedTime, "get");
  wrapMember(getPrototype("Animation"), "startTime", addSkippedTime, "get");
  wrapMember(
    getPrototype("Animation"),
    "startTime",
    (original, self, [time]) =>
      apply(original, self, [typeof time === "number" ? time - skippedTime : time]),
    "set",
  );
  wrapConstructor("Date", {
    apply: (target) => `${new target(getDateNow() + skippedTime)}`,
    construct: (target, args, newTarget) =>
      construct(target, args.length ? args : [getDateNow() + skippedTime], newTarget),
  });
  for (const name of ["instant", "plainDateTimeISO", "plainTimeISO", "zonedDateTimeISO"]) {
    wrapMember(globals.Temporal?.Now, name, (original, self, args) =>
      apply(original, self, args).add({ milliseconds: skippedTime }),
    );
  }
}

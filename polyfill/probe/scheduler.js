// `scheduler.postTask`, `scheduler.yield` and `AbortSignal.timeout`.
import { apply, listen, Promise, postTask, WeakMap } from "../harness/natives.js";
import { clockTimers, getPageTime } from "./clock.js";
import { onListenerAdded } from "./listeners.js";
import { cancelTask, completeTask, startTask, trackPromise, wrapCallback } from "./tasks.js";
import { toMilliseconds } from "./timers.js";
import { addCallHook, getPrototype, wrapMember } from "./wrap.js";

const { AbortController, AbortSignal, DOMException } = globalThis;

export function trackScheduler() {
  wrapMember(getPrototype("Scheduler"), "postTask", (original, self, args) => {
    const [callback, options] = args;
    const signal = options?.signal instanceof AbortSignal ? options.signal : undefined;
    if (typeof callback !== "function" || signal?.aborted) return apply(original, self, args);
    /** @param {unknown} taskOptions */
    const post = (taskOptions) => {
      const task = startTask("task", { owner: callback });
      if (signal) listen(signal, "abort", () => cancelTask(task));
      return apply(original, self, [wrapCallback(callback, () => completeTask(task)), taskOptions]);
    };
    const delay = toMilliseconds(options?.delay);
    if (!delay) return post(options);

    const { promise, resolve, reject } = Promise.withResolvers();
    const timer = setClockTimer(delay, () => resolve(post({ priority: options.priority, signal })));
    timer.task = startTask("timer", { delay, owner: callback });
    if (signal) {
      listen(signal, "abort", () => {
        if (!clockTimers.delete(timer)) return;
        cancelTask(timer.task);
        reject(signal.reason);
      });
    }
    return promise;
  });
  wrapMember(getPrototype("Scheduler"), "yield", (original, self, args) =>
    trackPromise(apply(original, self, args), startTask("task")),
  );
  trackTimeoutSignals();
}

/** Most such signals only limit a request, so one is a task only if the page listens to it. */
function trackTimeoutSignals() {
  /** @type {WeakMap<object, () => void>} */
  const taskStarters = new WeakMap();
  wrapMember(AbortSignal, "timeout", (original, self, args) => {
    apply(original, self, args); // Validates the argument.
    const controller = new AbortController();
    const timer = setClockTimer(+args[0], () =>
      controller.abort(new DOMException("signal timed out", "TimeoutError")),
    );
    const { signal } = controller;
    const startTimerTask = () => {
      if (timer.task || !clockTimers.has(timer)) return;
      timer.task = startTask("timer", { delay: toMilliseconds(timer.due - getPageTime()) });
    };
    taskStarters.set(signal, startTimerTask);
    onListenerAdded(signal, startTimerTask);
    return signal;
  });
  addCallHook(AbortSignal.prototype, "onabort", (signal) => taskStarters.get(signal)?.(), "set");
}

/**
 * Runs `callback` after `delay` of page time, unless the timer is deleted from `clockTimers`.
 * @param {number} delay
 * @param {() => void} callback
 */
function setClockTimer(delay, callback) {
  /** @type {import("./clock.js").ClockTimer} */
  const timer = {
    due: getPageTime() + delay,
    run() {
      if (!clockTimers.delete(timer)) return;
      completeTask(timer.task);
      callback();
    },
    reschedule: (remaining) => postTask(timer.run, remaining),
  };
  clockTimers.add(timer);
  timer.reschedule?.(delay);
  return timer;
}

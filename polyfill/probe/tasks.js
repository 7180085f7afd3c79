// Reports each asynchronous task of the page, with its call site and the task that caused it.
import { close, onFlush, open, planFlush } from "../harness/channel.js";
import { apply, chainPromise, getFunctionSource, postTask, Set } from "../harness/natives.js";
import { getCallContext, setCallContext } from "./call-context.js";
import { getCallSite } from "./call-sites.js";
import { getPageTime } from "./clock.js";

/**
 * @typedef {import("./call-sites.js").CallSite} CallSite
 *
 * @typedef {object} Task
 * @property {number} id
 * @property {string} kind
 * @property {number} openCount More than 1 when it is a call site's `mergedTask`.
 * @property {CallSite} [callSite]
 * @property {TaskDetails} details
 * @property {import("./call-context.js").CallContext} [context] The call that caused it.
 *
 * @typedef {object} TaskDetails The fields of `TaskStarted` in _trace/events.py, and:
 * @property {number} [delay]
 * @property {string} [label]
 * @property {number} [variant]
 * @property {string} [method]
 * @property {boolean} [keepalive]
 * @property {number} [listenerCount]
 * @property {CallSite} [callSite] Replaces the call site of the current stack.
 * @property {unknown} [owner] The callback, port or reader that the task belongs to.
 * @property {Function} [pageWrapper] See `getCallSite`.
 */

/** Past this many tasks from one call site in a second, the rest are reported as one task. */
const MAX_TASKS_PER_SECOND = 100;

let lastTaskId = 0;
/** @type {Task | undefined} */
let currentTask;
/** @type {Task | undefined} */
let lastMergedTask;
let completedCallSiteCount = 0;
let isResetScheduled = false;
/** @type {Set<Task>} */
export const openTasks = new Set();
/** The merged tasks that have made progress since the last flush. @type {Set<Task>} */
const progressedTasks = new Set();

/** Returns the number of call sites that have had a task complete. */
export const getCompletedCallSiteCount = () => completedCallSiteCount;

/** Returns the id of the task whose callback or continuation is running. */
export const getCurrentTaskId = () => currentTask?.id;

/** @param {string} kind @param {TaskDetails} details @returns {Task} */
export function startTask(kind, details = {}) {
  const { owner } = details;
  // A listener outlives the call whose reply restarted it, and then receives the page's messages.
  const context = kind === "listen" ? undefined : getCallContext(!currentTask);
  if (
    lastMergedTask &&
    lastMergedTask.context === context &&
    isContinuation(lastMergedTask, kind, details)
  ) {
    lastMergedTask.openCount++;
    return lastMergedTask;
  }
  const callSite = details.callSite ?? getCallSite(kind, owner, details.pageWrapper);
  if (++callSite.startCount > MAX_TASKS_PER_SECOND) {
    const time = getPageTime();
    if (time - callSite.countStartTime > 1000 && !callSite.mergedTask) {
      callSite.countStartTime = time;
      callSite.startCount = 0;
    } else if (kind !== "interval" && (callSite.mergedTask ?? { context }).context === context) {
      if (callSite.mergedTask) callSite.mergedTask.openCount++;
      else callSite.mergedTask = createTask(kind, callSite, details, context);
      lastMergedTask = callSite.mergedTask;
      return lastMergedTask;
    }
  }
  return createTask(kind, callSite, details, context);
}

/** Starts a task that has no call site in the page. @param {string} kind @param {string} [label] */
export const startInternalTask = (kind, label) =>
  createTask(kind, undefined, { label }, getCallContext(false));

/** Must run before the page's continuation does. @param {Task | undefined} task */
export function completeTask(task, failed = false) {
  if (!task?.openCount) return;
  // Microtasks inherit the current task, and the next event loop task must not. For a merged task
  // the next flush resets it.
  if (!isResetScheduled && !isMerged(task)) {
    isResetScheduled = true;
    postTask(resetCurrentTask);
  }
  currentTask = task;
  setCallContext(task.context);
  if (task.callSite && !task.callSite.hasCompleted) {
    task.callSite.hasCompleted = true;
    completedCallSiteCount++;
  }
  releaseTask(task, failed ? "failed" : undefined);
}

/** @param {Task | undefined} task */
export function cancelTask(task) {
  if (task?.openCount) releaseTask(task, "cancelled");
}

/**
 * Completes `task` when `promise` settles, and returns a derived promise for the page. Observing
 * `promise` alone would mark it as handled and suppress the page's `unhandledrejection`.
 * @param {Promise<any>} promise
 * @param {Task} task
 */
export function trackPromise(promise, task) {
  return chainPromise(
    promise,
    (value) => {
      completeTask(task);
      return value;
    },
    (error) => {
      completeTask(task, true);
      throw error;
    },
  );
}

/**
 * Like `trackPromise`, for a promise whose identity the page may rely on and which it always handles.
 * @param {Promise<any>} promise
 * @param {Task} task
 */
export function observePromise(promise, task) {
  chainPromise(
    promise,
    () => completeTask(task),
    () => completeTask(task, true),
  );
}

/** Returns a function that runs `before`, then `callback`. @param {Function} callback @param {() => void} before */
export const wrapCallback = (callback, before) =>
  /** @this {unknown} @param {unknown[]} args */
  function (...args) {
    before();
    return apply(callback, this, args);
  };

/** @param {Task} task */
const isMerged = (task) => task.callSite?.mergedTask === task;

/**
 * Whether a new task repeats the merged `task`. That saves capturing a stack, which would dominate
 * the cost of a tight loop.
 * @param {Task} task
 * @param {string} kind
 * @param {TaskDetails} details
 */
function isContinuation(task, kind, { owner, delay }) {
  const previous = task.details;
  if (!owner || task.kind !== kind || previous.delay !== delay || !isMerged(task)) return false;
  if (owner === previous.owner) return true;
  const areCallbacks = typeof owner === "function" && typeof previous.owner === "function";
  return (
    areCallbacks &&
    getFunctionSource(owner) === getFunctionSource(/** @type {Function} */ (previous.owner))
  );
}

function resetCurrentTask() {
  isResetScheduled = false;
  currentTask = undefined;
}

/**
 * @param {string} kind
 * @param {CallSite | undefined} callSite
 * @param {TaskDetails} details
 * @param {Task["context"]} context
 */
function createTask(kind, callSite, details, context) {
  /** @type {Task} */
  const task = { id: 0, kind, openCount: 1, callSite, details, context };
  reportStart(task, currentTask?.id);
  return task;
}

/** @param {Task} task @param {number | undefined} cause */
function reportStart(task, cause) {
  const { delay, label, variant, method, keepalive, listenerCount } = task.details;
  task.id = ++lastTaskId;
  openTasks.add(task);
  const identity = { id: task.id, kind: task.kind, site: task.callSite?.id, cause };
  const facts = { delay, label, variant, method, keepalive, listenerCount };
  open(`task ${task.id}`, { type: "work-started", ...identity, ...facts }, false);
}

/** @param {Task} task @param {string} [outcome] */
function releaseTask(task, outcome) {
  task.openCount--;
  if (!isMerged(task)) return reportEnd(task, outcome);
  progressedTasks.add(task);
  planFlush();
}

/** @param {Task} task @param {string} [outcome] */
function reportEnd(task, outcome) {
  openTasks.delete(task);
  close(`task ${task.id}`, { type: "work-ended", id: task.id, outcome }, !openTasks.size);
}

onFlush(() => {
  if (!isResetScheduled) currentTask = undefined;
  progressedTasks.forEach((task) => {
    reportEnd(task);
    // A merged task that is still open continues under a new id, as a loop's next iteration would.
    if (task.openCount) reportStart(task, task.id);
    else if (task.callSite) task.callSite.mergedTask = undefined;
  });
  progressedTasks.clear();
});

import { Promise } from "./builtins.js";
import { watcher } from "./watcher.js";

const { scheduler, setTimeout } = globalThis;
const postTask = scheduler?.postTask.bind(scheduler);

/**
 * Uses `scheduler.postTask` where it exists, because fake clocks do not replace it.
 * @type {(delay: number, task: () => void) => void}
 */
export const runAfterDelay = (delay, task) =>
  postTask ? postTask(task, { delay }) : setTimeout(task, delay);

let queuedCount = 0;
/** @type {() => void} */
let endTask;

/** Runs `task` in a task of its own, in order. @param {() => void} task */
export function queueTask(task) {
  WATCHED: if (!queuedCount++) endTask = watcher.onTaskStarted();
  runAfterDelay(0, () => {
    WATCHED: if (!--queuedCount) endTask();
    task();
  });
}

/** @type {() => Promise<void>} */
export const waitForNextTask = () => new Promise(queueTask);

// Chromium often defers idle callbacks until it next renders a frame, which on a static page with
// no pointer input is never. Requesting a frame lets them run.
import { globals, postTask } from "../harness/natives.js";

const STALL_MS = 20;
const { requestAnimationFrame } = globals;
let isChecking = false;

/** @param {Map<unknown, unknown>} callbacks The pending idle callbacks by handle, oldest first. */
export function preventIdleStall(callbacks) {
  if (isChecking || !callbacks.size) return;
  isChecking = true;
  /** @type {unknown} */
  let oldestHandle;
  callbacks.forEach((_, handle) => {
    oldestHandle ??= handle;
  });
  const checkAgain = () => {
    isChecking = false;
    preventIdleStall(callbacks);
  };
  postTask(
    () => (callbacks.has(oldestHandle) ? requestAnimationFrame(checkAgain) : checkAgain()),
    STALL_MS,
  );
}

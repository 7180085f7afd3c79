// Callbacks and events that the browser delivers when it next renders a frame.
import { globals, listen, postTask, postTaskLast } from "../harness/natives.js";
import { onListenerOfType } from "./listeners.js";
import { completeTask, startInternalTask } from "./tasks.js";
import { addCallHook, getPrototype } from "./wrap.js";

const PAINT_TYPES = ["paint", "largest-contentful-paint"];
/** A frame that is off screen or hidden is not rendered. */
const FRAME_TIMEOUT_MS = 100;
/** The limit per wait, or a page that changes its DOM in every frame would never be stable. */
const MAX_LAYOUT_CHECKS = 3;
/** Scrolling has ended after this many frames without a `scroll` event. */
const SCROLL_END_FRAME_COUNT = 4;
const { requestAnimationFrame, PerformanceObserver } = globals;

let hasLayoutListener = false;
let isLayoutStale = false;
let layoutCheckCount = 0;
let isAwaitingFrame = false;
let isAwaitingPaint = false;
let framesUntilScrollEnd = 0;

export function trackRendering() {
  for (const name of ["IntersectionObserver", "ResizeObserver"]) {
    addCallHook(getPrototype(name), "observe", () => {
      hasLayoutListener = true;
      trackNextFrame();
    });
  }
  for (const type of ["scroll", "scrollend", "resize"]) {
    const onListener = () => {
      hasLayoutListener = true;
    };
    onListenerOfType(type, onListener, [window, Document.prototype, HTMLElement.prototype]);
  }
  addCallHook(getPrototype("PerformanceObserver"), "observe", (_, [{ type, entryTypes }]) => {
    if (PAINT_TYPES.some((paint) => type === paint || entryTypes?.includes?.(paint))) {
      trackFirstPaint();
    }
  });
  for (const type of ["scroll", "wheel"]) listen(window, type, trackScrolling);
  for (const name of ["scroll", "scrollBy", "scrollIntoView", "scrollTo"]) {
    for (const owner of [window, Element.prototype]) addCallHook(owner, name, trackScrolling);
  }
}

/** Records that the DOM has changed since the last frame. */
export function invalidateLayout() {
  if (!hasLayoutListener || isLayoutStale) return;
  isLayoutStale = true;
  runAfterNextFrame(() => {
    isLayoutStale = false;
  });
}

/** Begins a wait. The caller may have scrolled or resized the page, which fires no event yet. */
export function resetLayoutChecks() {
  layoutCheckCount = 0;
  isLayoutStale = hasLayoutListener;
}

/** Starts a task for the next frame if the page may react to a layout that is not yet rendered. */
export function findPendingLayout() {
  if (isLayoutStale && layoutCheckCount++ < MAX_LAYOUT_CHECKS) trackNextFrame();
}

/** Runs `callback` after the next frame and the observer callbacks that it queues. @param {() => void} callback */
export function runAfterNextFrame(callback) {
  let isDone = false;
  const finish = () => {
    if (!isDone) postTaskLast(() => postTaskLast(callback));
    isDone = true;
  };
  requestAnimationFrame(finish);
  postTask(finish, FRAME_TIMEOUT_MS);
}

/** A smooth scroll fires its first event some frames after it is requested. */
function trackScrolling() {
  const isTracking = framesUntilScrollEnd > 0;
  if (hasLayoutListener) framesUntilScrollEnd = SCROLL_END_FRAME_COUNT;
  if (isTracking || !hasLayoutListener) return;
  const task = startInternalTask("render", "scrolling");
  const countFrame = () =>
    --framesUntilScrollEnd ? runAfterNextFrame(countFrame) : completeTask(task);
  runAfterNextFrame(countFrame);
}

function trackNextFrame() {
  isLayoutStale = false;
  if (isAwaitingFrame) return;
  isAwaitingFrame = true;
  const task = startInternalTask("render", "layout observers");
  runAfterNextFrame(() => {
    isAwaitingFrame = false;
    completeTask(task);
  });
}

function trackFirstPaint() {
  // A frame that is not shown never paints.
  if (isAwaitingPaint || window !== top) return;
  isAwaitingPaint = true;
  const task = startInternalTask("render", "first paint");
  const observer = new PerformanceObserver(() => postTaskLast(() => completeTask(task)));
  observer.observe({ type: "paint", buffered: true });
}

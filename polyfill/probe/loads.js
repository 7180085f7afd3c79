// Load events of the window, of elements and of fonts, when the page listens for them.
import { listen, postTask, Set, WeakRef } from "../harness/natives.js";
import { getCallSite } from "./call-sites.js";
import { onListenerOfType } from "./listeners.js";
import { cancelTask, completeTask, observePromise, startTask } from "./tasks.js";
import { describeUrl } from "./urls.js";

/**
 * @typedef {object} LoadTarget An element with a listener. Its load can start at any time.
 * @property {WeakRef<any>} element
 * @property {import("./call-sites.js").CallSite} callSite
 * @property {import("./tasks.js").Task} [task]
 */

const MEDIA_EVENTS = [
  "loadedmetadata",
  "loadeddata",
  "canplay",
  "canplaythrough",
  "durationchange",
];
const INLINE_HANDLER_SELECTOR = `img[onload],img[onerror],:is(video,audio):is([on${MEDIA_EVENTS.join("],[on")}])`;
/** Chromium starts loading a lazy image within this distance of the viewport on a fast network. */
const LAZY_MARGIN_PX = 1250;
const { fonts } = document;

/** @type {Set<LoadTarget>} */
const targets = new Set();
/** @type {WeakSet<object>} */
const trackedElements = new WeakSet();
/** @type {import("./tasks.js").Task | undefined} */
let windowTask;
/** @type {import("./tasks.js").Task | undefined} */
let fontsTask;
let hasFontsListener = false;

export function trackLoads() {
  const elements = [HTMLElement.prototype];
  for (const type of ["load", "error", ...MEDIA_EVENTS])
    onListenerOfType(type, onListener, elements);
  onListenerOfType("pageshow", (target) => target === window && trackWindowLoad());
  onListenerOfType("readystatechange", (target) => target === document && trackWindowLoad());
  onListenerOfType("loadingdone", () => {
    hasFontsListener = true;
  });
}

/** Starts tasks for handlers in attributes, and for loads that began after their listener was added. */
export function findLoads() {
  if (window.onload || window.onpageshow || document.onreadystatechange) trackWindowLoad();
  for (const element of document.querySelectorAll(INLINE_HANDLER_SELECTOR)) {
    trackElement(element);
  }
  targets.forEach(updateTask);
  if (
    (hasFontsListener || fonts.onloadingdone) &&
    fonts.status === "loading" &&
    !fontsTask?.openCount
  ) {
    fontsTask = startTask("load", { label: "fonts" });
    observePromise(fonts.ready, fontsTask);
  }
}

/** @type {import("./listeners.js").ListenerHook} */
function onListener(target, type) {
  if (target === window && type === "load") trackWindowLoad();
  else if (target instanceof HTMLImageElement) trackElement(target);
  else if (target instanceof HTMLMediaElement && type !== "error") trackElement(target);
  // These do not expose their state, so one that is connected may have loaded already.
  else if (target instanceof HTMLLinkElement || target instanceof HTMLObjectElement) {
    if (!target.isConnected) trackElement(target);
  }
}

function trackWindowLoad() {
  if (document.readyState === "complete") return;
  windowTask ??= startTask("load", { label: "window" });
  // Added each time, because `document.open()` removes the window's listeners.
  listen(window, "load", onWindowLoad);
}

/** @param {Event} event */
function onWindowLoad(event) {
  if (event.target !== document) return;
  completeTask(windowTask);
  windowTask = undefined;
}

/** @param {Element} element */
function trackElement(element) {
  if (trackedElements.has(element)) return;
  trackedElements.add(element);
  /** @type {LoadTarget} */
  const target = { element: new WeakRef(element), callSite: getCallSite("load") };
  targets.add(target);
  for (const type of ["load", "error", "loadeddata", "suspend", "abort"]) {
    listen(element, type, () => {
      if (type === "suspend" && isLoading(element)) return;
      completeTask(target.task, type === "error");
      target.task = undefined;
      if (element instanceof HTMLLinkElement || element instanceof HTMLObjectElement) {
        targets.delete(target);
      }
    });
  }
  // The source is often set after the listener. A lazy image is left to `findLoads`, as checking
  // its position forces a layout.
  postTask(() => element.getAttribute("loading") === "lazy" || updateTask(target));
}

/** @param {LoadTarget} target */
function updateTask(target) {
  const element = target.element.deref();
  if (!element) targets.delete(target);
  if (element && targets.has(target) && isLoading(element)) {
    const { label } = describeUrl(
      element.currentSrc || element.src || element.href || element.data,
    );
    target.task ??= startTask("load", { label, callSite: target.callSite });
  } else {
    cancelTask(target.task);
    target.task = undefined;
  }
}

/** @param {Element} element */
function isLoading(element) {
  if (element instanceof HTMLImageElement) {
    return !element.complete && (element.loading !== "lazy" || isNearViewport(element));
  }
  if (element instanceof HTMLMediaElement) {
    const isFetching = element.networkState === element.NETWORK_LOADING;
    const isBeforeMetadata = !element.readyState && element.preload !== "none" && !element.error;
    const hasSource = element.currentSrc || element.src;
    return (
      element.readyState < element.HAVE_CURRENT_DATA &&
      (isFetching || (isBeforeMetadata && !!hasSource))
    );
  }
  const isPreload = element instanceof HTMLLinkElement && /^(preload|prefetch)$/i.test(element.rel);
  return element.isConnected && (isPreload || element instanceof HTMLObjectElement);
}

/** @param {Element} element */
function isNearViewport(element) {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  const isWithinHeight = bottom >= -LAZY_MARGIN_PX && top <= innerHeight + LAZY_MARGIN_PX;
  return isWithinHeight && right >= 0 && left <= innerWidth && element.checkVisibility();
}

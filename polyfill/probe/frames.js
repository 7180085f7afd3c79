// How this document relates to its frames: whether it listens to them, and which it hides.
import { isOpen, onFlush, open } from "../harness/channel.js";
import { WeakMap } from "../harness/natives.js";
import { getCallSite } from "./call-sites.js";
import { onListenerOfType } from "./listeners.js";

/** The `src` with which each frame element was last checked. @type {WeakMap<object, string>} */
const checkedSources = new WeakMap();

export function trackFrames() {
  onListenerOfType("message", (target) => target === window && reportListener(), [window]);
  onListenerOfType("load", (target) => target instanceof HTMLIFrameElement && reportListener(), [
    HTMLElement.prototype,
  ]);
  onFlush(checkFrames);
}

function reportListener() {
  const { id } = getCallSite("listen");
  const key = `frame-listener ${id}`;
  if (!isOpen(key)) open(key, { type: "frame-listener", site: id }, false);
}

function checkFrames() {
  const frames = document.getElementsByTagName("iframe");
  for (let index = 0; index < frames.length; index++) {
    const frame = frames[index];
    const url = frame.src;
    if (checkedSources.get(frame) === url) continue;
    checkedSources.set(frame, url);
    if (frame.hasAttribute("onload")) reportListener();
    if (url.startsWith("http") && isHidden(frame)) {
      open(`hidden-frame ${index}`, { type: "frame-hidden", url }, false);
    }
  }
}

/** Reads the computed style, but forces no layout. @param {HTMLIFrameElement} frame */
const isHidden = (frame) =>
  /^[01]$/.test(frame.width) || !frame.checkVisibility({ visibilityProperty: true });

// DOM changes, reported only while a heuristic asks for them.
import { onFlush, planFlush, send } from "../harness/channel.js";
import { now, Set, WeakMap } from "../harness/natives.js";

const { MutationObserver } = globalThis;
/** A `style` that changes again within this is being animated by script. */
const ANIMATED_MS = 200;

/** @type {MutationObserver | undefined} */
let observer;
/** @type {Set<string>} */
const changes = new Set();
/** @type {WeakMap<Node, number>} */
const styleChangeTimes = new WeakMap();

onFlush(() => {
  changes.forEach((change) => {
    send({ type: "dom-changed", change }, false);
  });
  changes.clear();
});

/** @param {boolean} isEnabled */
export function setDomWatching(isEnabled) {
  if (isEnabled === !!observer) return;
  observer?.disconnect();
  observer = undefined;
  if (!isEnabled) return;
  observer = new MutationObserver((records) => {
    for (const record of records) changes.add(classifyRecord(record));
    planFlush();
  });
  const everything = { childList: true, attributeOldValue: true, characterData: true };
  observer.observe(document, { subtree: true, ...everything });
  // What happened before now is unknown, so it counts as a change.
  changes.add("children");
}

/** @param {MutationRecord} record */
function classifyRecord({ type, target, attributeName, oldValue }) {
  if (type === "childList") return "children";
  if (type === "characterData") return "text";
  if (/** @type {Element} */ (target).getAttribute(attributeName ?? "") === oldValue) {
    return "cosmetic";
  }
  if (attributeName !== "style") return "attribute";
  const time = now();
  const animated = time - (styleChangeTimes.get(target) ?? -Infinity) < ANIMATED_MS;
  styleChangeTimes.set(target, time);
  return animated ? "cosmetic" : "attribute";
}

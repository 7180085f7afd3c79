// Reports which tasks change the DOM.
import { send } from "../harness/channel.js";
import { invalidateLayout } from "./rendering.js";
import { getCurrentTaskId } from "./tasks.js";

let lastReport = "";

export function trackEffects() {
  // The callback is a microtask, so the task that made the change is still the current one.
  new MutationObserver((records) => {
    const cause = getCurrentTaskId();
    const effect = classifyRecords(records);
    if (effect === "elements") invalidateLayout();
    if (!cause || !effect || lastReport === `${cause} ${effect}`) return;
    lastReport = `${cause} ${effect}`;
    send({ type: "task-effect", cause, effect }, false);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["style"] });
}

/** A change to text alone mounts and unmounts nothing, so it is no effect. @param {MutationRecord[]} records */
function classifyRecords(records) {
  let effect;
  for (let index = 0; index < records.length; index++) {
    const { attributeName, addedNodes, removedNodes } = records[index];
    if (attributeName) effect = "style";
    else if (hasElement(addedNodes) || hasElement(removedNodes)) return "elements";
  }
  return effect;
}

/** @param {NodeList} nodes */
function hasElement(nodes) {
  for (let index = 0; index < nodes.length; index++) {
    if (nodes[index].nodeType === Node.ELEMENT_NODE) return true;
  }
  return false;
}

// The forms and frames in shadow trees. No query from the document reaches them, and no mutation
// record includes them when their host is added or removed.
import { Set, WeakMap, WeakRef } from "../builtins.js";
import { getNodeMember } from "./member.js";

/** @type {Set<WeakRef<Element>>} */
const references = new Set();
const tracked = new WeakMap();

/** @param {Element} element */
export function trackIfInShadowTree(element) {
  if (tracked.has(element) || !(getNodeMember(element, "getRootNode") instanceof ShadowRoot))
    return;
  tracked.set(element, true);
  references.add(new WeakRef(element));
}

/** @returns {Generator<any>} */
export function* getShadowElements() {
  for (const reference of references) {
    const element = reference.deref();
    if (element) yield element;
    else references.delete(reference);
  }
}

/** @import { Control } from "../types.js" */

const LABELABLE = "button,input,meter,output,progress,select,textarea";

/** A label's text without that of the controls inside it. @param {any} node @returns {string} */
function getLabelText(node) {
  if (node.nodeType === 3) return node.data;
  return node.matches?.(LABELABLE) ? "" : [...node.childNodes].map(getLabelText).join("");
}

/** @param {Control} control */
export const getLabel = ({ labels }) =>
  [...(labels ?? [])].map((label) => getLabelText(label).trim()).join("; ");

/** A group is described by the nearest fieldset around all of it. @param {Control[]} controls */
export function getDescription(controls) {
  const [first, second] = controls;
  if (!second) {
    const own = first.getAttribute("toolparamdescription");
    return own || getLabel(first) || first.getAttribute("aria-description");
  }
  let fieldset = first.closest("fieldset");
  while (fieldset && !controls.every((control) => fieldset?.contains(control))) {
    fieldset = fieldset.parentElement?.closest("fieldset") ?? null;
  }
  return fieldset?.getAttribute("toolparamdescription");
}

/** @import { Control } from "../types.js" */
import { Map } from "../builtins.js";
import { getNodeMember } from "../dom/member.js";

const TAKES_A_VALUE = /^(input|select|textarea):(?!file|submit|reset|button)/;

/** @param {Control} control */
export const isCheckable = ({ type }) => type === "checkbox" || type === "radio";

/** @param {Control} control */
const isLocked = (control) =>
  control.matches(":disabled") ||
  (control.readOnly && !isCheckable(control) && !/range|color|hidden/.test(control.type));

/** @param {Control[]} controls Those that share one name. */
function isParameter([first, ...others]) {
  if (others.length) return isCheckable(first) && others.every(({ type }) => type === first.type);
  if (first.type === "hidden") return first.getAttribute("toolparamdescription");
  return TAKES_A_VALUE.test(`${first.localName}:${first.type}`);
}

/** A form's parameters in document order, each with its controls. @param {HTMLFormElement} form */
export function getParameters(form) {
  /** @type {Map<string, Control[]>} */
  const byName = new Map();
  for (const control of getNodeMember(form, "elements")) {
    if (isLocked(control)) continue;
    const name = (control.getAttribute("name") ?? "").trim();
    if (!byName.get(name)?.push(control)) byName.set(name, [control]);
  }
  for (const [name, controls] of byName) if (!isParameter(controls)) byName.delete(name);
  return byName;
}

/** Whether a parameter takes a list of its choices. @param {Control[]} controls */
export const acceptsList = ([{ type }, second]) =>
  type === "select-multiple" || (type === "checkbox" && !!second);

/**
 * The options or inputs that a parameter chooses among, if it is a choice.
 * @param {Control[]} controls
 * @returns {any[] | undefined}
 */
export function getChoices(controls) {
  const [{ options, type }] = controls;
  if (options) return [...options];
  return type === "radio" || acceptsList(controls) ? controls : undefined;
}

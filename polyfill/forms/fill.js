/** @import { Control } from "../types.js" */
import { dispatch, Event, entries, getPrototypeOf, isArray, isObject, set } from "../builtins.js";
import { createCallError } from "../errors.js";
import { acceptsList, getChoices, getParameters } from "./parameters.js";

/**
 * Goes through the prototype's setter. A framework that tracks values puts its own on the element,
 * and ignores an event whose value went through that setter.
 * @param {any} element
 * @param {string} property
 * @param {unknown} value
 * @returns {boolean} Whether the value changed.
 */
function setProperty(element, property, value) {
  const before = element[property];
  set(getPrototypeOf(element), property, value, element);
  return element[property] !== before;
}

/** @param {Control} control @param {boolean} changed @param {boolean} always */
function fireChangeEvents(control, changed, always = false) {
  if (changed) dispatch(control, new Event("input", { bubbles: true, composed: true }));
  if (changed || always) dispatch(control, new Event("change", { bubbles: true }));
}

/** Chromium fires `change` at a checkbox or radio even if its state is unchanged. @param {Control} box @param {boolean} checked */
const setChecked = (box, checked) =>
  fireChangeEvents(box, setProperty(box, "checked", checked), true);

/** @param {any} value */
const isInt32 = (value) => value === (value | 0);

/** @param {any} value */
function toText(value) {
  if (value === null || isObject(value)) return;
  if (typeof value !== "number" || isInt32(value)) return `${value}`;
  // Chromium keeps six digits of any number that is not a 32-bit integer.
  const rounded = value.toPrecision(6);
  return rounded.includes("e") ? rounded : `${+rounded}`;
}

/** @param {Control[]} controls @param {any[]} choices @param {unknown} value */
function planChoice(controls, choices, value) {
  const isList = acceptsList(controls);
  if (isList !== isArray(value)) return;
  const texts = [value].flat().map(toText);
  const chosen = texts.map((text) => choices.find((choice) => choice.value === text));
  if (!chosen.every((choice, index) => choice && chosen.indexOf(choice) === index)) return;
  const [first] = controls;
  return () => {
    if (first.options) {
      const changes = (isList ? choices : chosen).map((option) =>
        setProperty(option, "selected", texts.includes(option.value)),
      );
      fireChangeEvents(first, changes.includes(true));
    } else for (const box of isList ? choices : chosen) setChecked(box, texts.includes(box.value));
  };
}

/** Returns the function that fills one parameter, or undefined if it cannot take the value. @param {Control[]} controls @param {unknown} value */
function planParameter(controls, value) {
  const choices = getChoices(controls);
  if (choices) return planChoice(controls, choices, value);
  const [control] = controls;
  const { type } = control;
  const text = toText(value);
  if (text === undefined) return;
  if (type === "checkbox") {
    if (!isInt32(value) && !/^(true|false|0|1)$/i.test(text)) return;
    return () => setChecked(control, !/^(false|0)$/i.test(text));
  }
  if (text) {
    // An input empties a value that is not of its type.
    const clone = /** @type {Control} */ (control.cloneNode());
    clone.value = text;
    if (!clone.value) return;
  } else if (type === "number" || type === "range") return;
  return () => fireChangeEvents(control, setProperty(control, "value", text) && type !== "hidden");
}

/** Returns the steps that fill `form`, and changes nothing. Throws if `input` does not fit. @param {HTMLFormElement} form @param {object} input */
export function planFill(form, input) {
  if (isArray(input)) throw createCallError("DataError", "'input' must be an object");
  const parameters = getParameters(form);
  return entries(input).map(([name, value]) => {
    const controls = parameters.get(name);
    if (!controls) throw createCallError("DataError", `The form has no parameter '${name}'`);
    const step = planParameter(controls, value);
    if (!step) throw createCallError("DataError", `The parameter '${name}' is not valid`);
    return step;
  });
}

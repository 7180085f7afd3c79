// The schema that Chromium builds for a form, key for key. No specification covers it.
/** @import { Control } from "../types.js" */
import { toJson } from "../to-json.js";
import { getDescription, getLabel } from "./descriptions.js";
import { acceptsList, getChoices, getParameters } from "./parameters.js";

const MONTH = "[0-9]{4}-(0[1-9]|1[0-2])";
const DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format.";

/** @param {string | null} text */
const toNumber = (text) => (/^-?\d*\.?\d+(e[-+]?\d+)?$/i.test(`${text}`) ? +`${text}` : undefined);

/** @param {Control} input @param {number} fallback */
function getStep({ step }, fallback) {
  const size = toNumber(step) ?? 0;
  return size > 0 ? size : fallback;
}

/** @param {Control} input */
function getPattern(input) {
  const pattern = input.getAttribute("pattern");
  if (pattern === null || input.localName !== "input") return;
  try {
    RegExp(pattern, "v");
    return pattern;
  } catch {
    // The browser ignores a pattern that does not compile.
  }
}

/** @param {Control} input */
function buildNumberSchema(input) {
  const isRange = input.type === "range";
  const minimum = toNumber(input.min) ?? (isRange ? 0 : undefined);
  const max = toNumber(input.max);
  const step = getStep(input, 1);
  const steps = (toNumber(input.min) ?? toNumber(input.defaultValue) ?? 0) / step;
  const isOnStep = Math.abs(steps - Math.round(steps)) < 1e-9;
  return {
    type: "number",
    minimum,
    maximum: max ?? (isRange ? 100 : undefined),
    multipleOf: isOnStep && (isRange || !/^any$/i.test(input.step)) ? step : undefined,
    pattern: isRange ? undefined : getPattern(input),
  };
}

/** @param {Control} input @returns {string | undefined} */
function getFormat(input) {
  const step = getStep(input, 60);
  const seconds = step < 60 ? `(:[0-5][0-9]${step < 1 ? "(\\.[0-9]{1,3})?" : ""})?` : "";
  const time = `([01][0-9]|2[0-3]):[0-5][0-9]${seconds}`;
  return {
    date: "date",
    time: `^${time}$`,
    "datetime-local": `^${MONTH}-[0-9]{2}T${time}$`,
    month: `^${MONTH}$`,
    week: "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
    color: "^#[0-9a-zA-Z]{6}$",
  }[input.type];
}

/** @param {Control[]} controls */
function buildValueSchema(controls) {
  const [first] = controls;
  const choices = getChoices(controls);
  if (choices) {
    const items = {
      type: "string",
      anyOf: choices.map((choice) => ({
        type: "string",
        const: choice.value,
        title: first.options ? choice.textContent : getLabel(choice) || undefined,
      })),
      enum: choices.map((choice) => choice.value),
    };
    return acceptsList(controls) ? { type: "array", items, uniqueItems: true } : items;
  }
  if (first.type === "checkbox") return { type: "boolean" };
  if (first.type === "number" || first.type === "range") return buildNumberSchema(first);
  const format = getFormat(first);
  return { type: "string", format, pattern: format ? undefined : getPattern(first) };
}

/** As JSON text, which leaves out the keys that are undefined. @param {HTMLFormElement} form */
export function buildFormSchema(form) {
  /** @type {any} */
  const properties = { __proto__: null };
  const required = [];
  for (const [name, controls] of getParameters(form)) {
    let description = getDescription(controls) || undefined;
    if (controls[0].type === "date")
      description = description ? `${description} (${DATE_NOTE})` : DATE_NOTE;
    properties[name] = { ...buildValueSchema(controls), description };
    if (controls.some((control) => control.required)) required.push(name);
  }
  return toJson({ type: "object", properties, required });
}

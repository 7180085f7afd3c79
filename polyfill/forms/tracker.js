// Tracks the document's tool forms, and which of them may have changed.
import { Set } from "../builtins.js";
import { getNodeMember } from "../dom/member.js";
import { observeControls } from "../dom/observer.js";
import { engine, getCurrentState } from "../state.js";
import { queueTask } from "../tasks.js";
import { addFormListeners, interruptSession } from "./session.js";

/** In insertion order. @type {Set<HTMLFormElement>} */
export const toolForms = new Set();
/** @type {Set<HTMLFormElement>} */
const changedForms = new Set();

/** @param {HTMLFormElement} form @param {string} name @returns {string | null} */
export const getToolAttribute = (form, name) => getNodeMember(form, "getAttribute", `tool${name}`);

/** @param {HTMLFormElement} form */
export const getToolName = (form) => getToolAttribute(form, "name") ?? "";

/** Of two forms with one name, the first keeps it. @param {string} name */
export const findFormByName = (name) => [...toolForms].find((form) => getToolName(form) === name);

/** @param {HTMLFormElement} form */
export const hasAutoSubmit = (form) => getToolAttribute(form, "autosubmit") !== null;

/** @param {HTMLFormElement} form */
export const isToolForm = (form) =>
  getNodeMember(form, "getRootNode", { composed: true }) === document &&
  getToolAttribute(form, "name") !== null;

/** Passes the changed forms to the engine. Chromium does this in a later task too. */
export function syncForms() {
  if (!changedForms.size) return;
  const forms = [...changedForms].filter((form) => toolForms.has(form));
  changedForms.clear();
  if (forms.length) engine.syncForms(getCurrentState(), forms);
}

/** @param {HTMLFormElement} form */
function markChanged(form) {
  if (!toolForms.has(form)) return;
  if (!changedForms.size) queueTask(syncForms);
  changedForms.add(form);
}

/**
 * @param {HTMLFormElement} form
 * @param {MutationRecord} [record]
 * @param {boolean} [removed] The form may have been inserted again since.
 */
export function onFormMutation(form, record, removed) {
  if (!/^tool/.test(record?.attributeName ?? "tool")) return;
  const isTool = isToolForm(form);
  const isGone = removed || !isTool || getToolAttribute(form, "description") === null;
  if (isGone && toolForms.delete(form)) {
    interruptSession(form);
    engine.dropForm(getCurrentState(), form);
  }
  if (!isTool) return;
  const root = getNodeMember(form, "getRootNode");
  observeControls(root);
  addFormListeners(root);
  engine.addListeners(root);
  toolForms.add(form);
  markChanged(form);
}

/** @param {any} control @param {MutationRecord} record */
export function onControlMutation(control, { target, attributeName }) {
  markChanged(control.form);
  if (getNodeMember(target, "nodeType") === 1)
    markChanged(getNodeMember(target, "closest", "form"));
  // The control's previous form owner is unknown, so any form may have changed.
  if (attributeName === "form" || (!control.form && control.getAttribute("form"))) {
    for (const form of toolForms) markChanged(form);
  }
}

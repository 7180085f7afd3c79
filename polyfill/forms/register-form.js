/** @import { DocumentState, Tool } from "../types.js" */
import { checkAccess } from "../api/access.js";
import { WeakMap } from "../builtins.js";
import { createInvalidStateError } from "../errors.js";
import { toJson } from "../to-json.js";
import {
  addTool,
  checkName,
  createToolId,
  removeTool,
  reportRejection,
} from "../tools/registry.js";
import { runForm } from "./run-form.js";
import { buildFormSchema } from "./schema.js";
import { interruptSession } from "./session.js";
import { getToolAttribute, getToolName, hasAutoSubmit } from "./tracker.js";

/** Each form's latest registration, successful or not. @type {WeakMap<HTMLFormElement, Tool>} */
const attempts = new WeakMap();

/** @param {DocumentState} state @param {HTMLFormElement} form */
export function unregisterForm(state, form) {
  const tool = attempts.get(form);
  if (!tool) return;
  attempts.delete(form);
  interruptSession(form);
  removeTool(state, tool);
}

/** Throws unless the form may register. @param {DocumentState} state @param {HTMLFormElement} form */
export function checkForm(state, form) {
  checkAccess(state);
  checkName(state, getToolName(form));
  if (getToolAttribute(form, "description") === null)
    throw createInvalidStateError("The form has no tooldescription");
}

/** Registers a form again, unless its definition is unchanged. @param {DocumentState} state @param {HTMLFormElement} form */
export function registerForm(state, form) {
  /** @type {Tool} */
  const tool = {
    id: 0,
    name: getToolName(form),
    title: getToolAttribute(form, "title") ?? "",
    description: getToolAttribute(form, "description") ?? "",
    inputSchema: buildFormSchema(form),
    kind: "form",
    exposedTo: [],
    run: (call) => runForm(call, form),
  };
  tool.signature = toJson([tool, hasAutoSubmit(form)]);
  if (attempts.get(form)?.signature === tool.signature) return;
  tool.id = createToolId();
  unregisterForm(state, form);
  attempts.set(form, tool);
  try {
    checkForm(state, form);
    addTool(state, tool);
  } catch (error) {
    WATCHED: reportRejection(state, tool.name, error, form);
  }
}

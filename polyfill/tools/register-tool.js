/** @import { DocumentState, Tool } from "../types.js" */
/** @import { Registration } from "./script-tool.js" */
import { checkAccess } from "../api/access.js";
import { onAbort, Promise } from "../builtins.js";
import { runCallback } from "../calls/run-callback.js";
import { createInvalidStateError } from "../errors.js";
import { runAfterPolicy } from "../frames/policy.js";
import { declareStable } from "../stability/holds.js";
import { queueTask } from "../tasks.js";
import { parseTrustworthyOrigins } from "./origins.js";
import { addTool, checkName, removeTool, reportRejection } from "./registry.js";
import { readRegistration, toTool } from "./script-tool.js";

/**
 * Checks a registration in Chromium's order, and adds its tool until its signal aborts.
 * @param {DocumentState} state
 * @param {Registration} registration
 * @param {Tool["run"]} run
 */
export function addScriptTool(state, registration, run) {
  const { name, description, signal, exposedTo, isFinal } = registration;
  try {
    checkAccess(state);
    checkName(state, name);
    if (!/[^\t\n\f\r ]/.test(description))
      throw createInvalidStateError("The tool has no description");
    const tool = toTool(registration, run);
    // A schema's `toJSON` may have registered the name.
    checkName(state, name);
    signal?.throwIfAborted();
    tool.exposedTo = parseTrustworthyOrigins(exposedTo);
    tool.signal = signal;
    addTool(state, tool);
    onAbort(signal, () => removeTool(state, tool));
    WATCHED: if (isFinal) declareStable(state);
    return tool;
  } catch (error) {
    // An aborted signal is no error: a component may unmount before it registers.
    WATCHED: if (!signal?.aborted || error !== signal.reason) reportRejection(state, name, error);
    throw error;
  }
}

/** Resolves in the next task, unless `signal` aborts first. @param {AbortSignal} [signal] */
export const waitForRegistration = (signal) =>
  new Promise((resolve, reject) => {
    queueTask(() => resolve(undefined));
    onAbort(signal, () => reject(signal?.reason));
  });

/**
 * `ModelContext.registerTool`. Throws where Chromium rejects synchronously.
 * @param {DocumentState} state
 * @param {unknown} tool
 * @param {unknown} options
 */
export function registerTool(state, tool, options) {
  const registration = readRegistration(state, tool, options);
  const { execute, signal } = registration;
  return runAfterPolicy(state, () => {
    addScriptTool(state, registration, (call) => runCallback(call, execute));
    return waitForRegistration(signal);
  });
}

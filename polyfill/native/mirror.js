// Keeps a copy of the browser's registry for the watcher. Opaque tools, which do not come through
// our `registerTool`, are read from the browser's `getTools`.
/** @import { DocumentState, Tool } from "../types.js" */
/** @import { Registration } from "../tools/script-tool.js" */
import { Map, ownOrigin } from "../builtins.js";
import { runCallback } from "../calls/run-callback.js";
import { flushMutations } from "../dom/observer.js";
import { checkForm } from "../forms/register-form.js";
import { findFormByName, getToolName, toolForms } from "../forms/tracker.js";
import { waitForNextTask } from "../tasks.js";
import { parseWithoutPrototypes, toJson } from "../to-json.js";
import { addScriptTool } from "../tools/register-tool.js";
import { addTool, removeTool, reportRejection } from "../tools/registry.js";
import { toTool } from "../tools/script-tool.js";
import { watcher } from "../watcher.js";
import { hasNativeToolManager } from "./browser.js";
import { listOwnItems } from "./listing.js";
import { runOpaque } from "./opaque-calls.js";
import { requestCall } from "./requests.js";

/** Whether the browser has a tool whose changes only `toolchange` reports. */
let hasOpaqueTools = false;
let isListing = false;
let isStale = false;
/** Forms that have changed, to be reported if the browser does not list them. @type {HTMLFormElement[]} */
const changedForms = [];

/** @param {DocumentState} state @param {any[]} items */
function reconcile(state, items) {
  /** @type {Map<string, Tool>} */
  const listed = new Map();
  for (const item of items) {
    const known = state.tools.get(item.name);
    if (known && !known.signature) continue;
    const form = findFormByName(item.name);
    // A script tool without a description is one that the draft hides from agents.
    if (!form && !item.description) continue;
    const tool = toTool(item, (call) => runOpaque(state, tool, call));
    tool.kind = form ? "form" : "script";
    tool.signature = toJson({ ...tool, id: 0 });
    tool.form = form;
    listed.set(tool.name, tool);
  }
  for (const known of state.tools.values()) {
    if (known.signature !== listed.get(known.name)?.signature) removeTool(state, known);
  }
  for (const tool of listed.values()) if (!state.tools.has(tool.name)) addTool(state, tool);
  hasOpaqueTools = !!listed.size;

  for (const form of changedForms.splice(0)) {
    const name = getToolName(form);
    try {
      if (toolForms.has(form) && state.tools.get(name)?.form !== form) checkForm(state, form);
    } catch (error) {
      reportRejection(state, name, error, form);
    }
  }
}

/** Updates the copy. Concurrent calls share one listing. @param {DocumentState} state @param {HTMLFormElement[]} forms */
export async function mirrorTools(state, forms = []) {
  for (const form of forms) changedForms.push(form);
  isStale = true;
  if (isListing) return;
  isListing = true;
  const endTask = watcher.onTaskStarted();
  let items = [];
  while (isStale) {
    isStale = false;
    // The browser registers a changed form in a later task.
    await waitForNextTask();
    items = await listOwnItems(state);
  }
  isListing = false;
  reconcile(state, items);
  endTask();
}

/** A listing in progress may predate the change. @param {DocumentState} state */
export function mirrorAfterChange(state) {
  if (isListing || hasOpaqueTools || hasNativeToolManager || toolForms.size) mirrorTools(state);
}

/** @param {DocumentState} state @param {HTMLFormElement} form */
export function dropMirroredForm(state, form) {
  const tool = state.tools.get(getToolName(form));
  if (tool?.form === form) removeTool(state, tool);
  mirrorTools(state);
}

/**
 * Reports a script tool to the watcher synchronously, inside the page's call, and removes it again
 * if the browser rejects it.
 * @param {DocumentState} state
 * @param {Registration} registration
 * @param {(changes?: object) => Promise<void>} submit Registers it with the browser.
 */
export async function registerMirrored(state, registration, submit) {
  const { name, execute, signal } = registration;
  /** @type {Tool} */
  let tool;
  flushMutations();
  try {
    // Chromium 156's `executeTool` refuses an opaque origin, though the browser's own agent may call its tools.
    tool = addScriptTool(state, registration, (call) =>
      ownOrigin === "null" ? runCallback(call, execute) : requestCall(state, name, call),
    );
  } catch (error) {
    // The browser does not know the names of hidden tools.
    if (state.tools.get(name)?.hidden) throw error;
    await submit();
    return void mirrorTools(state);
  }
  try {
    // The schemas are already serialised, so that a page's `toJSON` runs once.
    const wrap = (/** @type {string | undefined} */ json) =>
      json && { toJSON: () => parseWithoutPrototypes(json) };
    await submit({ inputSchema: wrap(tool.inputSchema), outputSchema: wrap(tool.outputSchema) });
  } catch (error) {
    if (!signal?.aborted) {
      removeTool(state, tool);
      reportRejection(state, name, error);
      // The name may belong to an opaque tool that the last listing skipped because of this one.
      mirrorTools(state);
    }
    throw error;
  }
}

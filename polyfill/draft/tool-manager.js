/** @import { DocumentState, Tool } from "../types.js" */
import { checkActive } from "../api/access.js";
import { throwTypeError } from "../api/convert.js";
import { rejectOnThrow } from "../api/expose.js";
import { onAbort, ownOrigin, TypeError } from "../builtins.js";
import { runCallback } from "../calls/run-callback.js";
import { flushMutations } from "../dom/observer.js";
import { createInvalidStateError } from "../errors.js";
import { runAfterPolicy } from "../frames/policy.js";
import { holdUntil } from "../stability/holds.js";
import { getCurrentState } from "../state.js";
import { parseTrustworthyOrigins } from "../tools/origins.js";
import { waitForRegistration } from "../tools/register-tool.js";
import { addTool, checkName, removeTool, reportRejection } from "../tools/registry.js";
import { readToolName, toTool } from "../tools/script-tool.js";
import { convertToolDefinition, toBooleanHints } from "./convert.js";

const CONSTRUCTOR_KEY = {};

/** Whether `composedUnderAncestorOrigins` covers every cross-origin ancestor. @param {string[]} urls */
function coversAncestors(urls = []) {
  if (urls.length === 1 && urls[0] === "*") return true;
  const origins = [ownOrigin, ...parseTrustworthyOrigins(urls)];
  return [...location.ancestorOrigins].every((origin) => origins.includes(origin));
}

/** @param {DocumentState} state @param {ReturnType<typeof convertToolDefinition>} definition */
function addDraftTool(state, definition) {
  const { name, execute, signal, naturalLanguageProperties: properties } = definition;
  checkActive(state);
  checkName(state, name);
  if (properties?.description === "") throw createInvalidStateError("The description is empty");
  const hints = properties?.annotations;
  const annotations = hints && toBooleanHints(hints);
  /** @type {Tool} */
  const tool = {
    ...toTool({ description: "", ...properties, name, annotations }, (call) =>
      runCallback(call, execute),
    ),
    draft: { hints, usesJson: !!properties },
    callback: execute,
    signal,
  };
  // A schema's `toJSON` may have registered the name.
  checkName(state, name);
  signal?.throwIfAborted();
  tool.exposedTo = parseTrustworthyOrigins(definition.exposedToOrigins);
  const isComposed = coversAncestors(definition.composedUnderAncestorOrigins);
  tool.hidden = !properties || !isComposed || !state.composable;
  addTool(state, tool);
  onAbort(signal, () => removeTool(state, tool));
}

/** @param {DocumentState} state @param {unknown} tool */
function registerTool(state, tool) {
  /** @type {<T>(operation: () => T, signal?: AbortSignal) => T} */
  const reportErrors = (operation, signal) => {
    try {
      return operation();
    } catch (error) {
      if (!signal?.aborted) reportRejection(state, readToolName(tool), error);
      throw error;
    }
  };
  const definition = reportErrors(() => convertToolDefinition(tool, "tool"));
  flushMutations();
  return runAfterPolicy(state, () => {
    reportErrors(() => addDraftTool(state, definition), definition.signal);
    return waitForRegistration(definition.signal);
  });
}

/** Hides the draft's tools from agents, for a header that a page cannot read. */
export function denyComposition() {
  const state = getCurrentState();
  state.compositionDeniedByHeader = true;
  state.composable = false;
  for (const tool of [...state.tools.values()]) {
    if (!tool.draft || tool.hidden) continue;
    removeTool(state, tool);
    tool.hidden = true;
    addTool(state, tool);
  }
}

export class ToolManager {
  /** @param {unknown} key */
  constructor(key = undefined) {
    if (key !== CONSTRUCTOR_KEY) throw new TypeError("Illegal constructor");
  }

  /** A private method, so that a wrong `this` throws. */
  #getState() {
    return getCurrentState();
  }

  /** @param {unknown} tool */
  registerTool(tool) {
    return rejectOnThrow(() => registerTool(this.#getState(), tool));
  }

  /** @param {unknown} promise */
  waitForToolsUntil(promise) {
    const state = this.#getState();
    // biome-ignore lint/complexity/noArguments: WebIDL distinguishes a missing argument from `undefined`.
    if (!arguments.length) throwTypeError("promise", "given");
    checkActive(state);
    holdUntil(state, "promise", promise);
  }
}

export const createToolManager = () => new ToolManager(CONSTRUCTOR_KEY);

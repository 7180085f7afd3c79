import { TypeError } from "../builtins.js";
import { executeTool } from "../calls/execute-tool.js";
import { flushMutations } from "../dom/observer.js";
import { getContextState } from "../state.js";
import { listTools } from "../tools/list-tools.js";
import { registerTool } from "../tools/register-tool.js";
import { rejectOnThrow } from "./expose.js";

const CONSTRUCTOR_KEY = {};

/** Chromium unregisters a form synchronously when it is removed. @param {object} context */
function getFlushedState(context) {
  const state = getContextState(context);
  flushMutations();
  return state;
}

/** The base API. Its methods reject and never throw. */
export class ModelContext extends EventTarget {
  /** @param {unknown} key */
  constructor(key = undefined) {
    if (key !== CONSTRUCTOR_KEY) throw new TypeError("Illegal constructor");
    super();
  }

  /** @param {unknown} tool @param {unknown} options */
  registerTool(tool, options = {}) {
    return rejectOnThrow(() => registerTool(getFlushedState(this), tool, options));
  }

  /** @param {unknown} options */
  getTools(options = {}) {
    return rejectOnThrow(() => listTools(getFlushedState(this), options));
  }

  /** @param {unknown} tool @param {unknown} input @param {unknown} options */
  executeTool(tool, input = {}, options = {}) {
    return rejectOnThrow(() => executeTool(getFlushedState(this), tool, input, options));
  }
}

export const createContext = () => new ModelContext(CONSTRUCTOR_KEY);

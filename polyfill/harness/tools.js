// Assigns each registration the id that Python uses.
import { Map } from "./natives.js";

/** @typedef {import("../agent.js").ToolRecord} ToolRecord */

/** @type {Map<ToolRecord, {id: number, source?: string}>} */
const entries = new Map();
/** @type {Map<string, ToolRecord>} */
const byName = new Map();
let lastId = 0;

export const tools = {
  get size() {
    return entries.size;
  },

  /** @param {ToolRecord} tool @param {string} [source] */
  add(tool, source) {
    const entry = { id: ++lastId, source };
    entries.set(tool, entry);
    byName.set(tool.name, tool);
    return entry;
  },

  /** @param {ToolRecord} tool */
  remove(tool) {
    const id = entries.get(tool)?.id;
    entries.delete(tool);
    if (byName.get(tool.name) === tool) byName.delete(tool.name);
    return id;
  },

  /** @param {ToolRecord} tool */
  find: (tool) => entries.get(tool),

  /**
   * The tool of that name, if it still takes the input that Python has checked.
   * @param {string} name
   * @param {number} id
   * @param {string | null} inputSchema
   */
  findMatching(name, id, inputSchema) {
    const tool = byName.get(name);
    const isMatch =
      tool && (entries.get(tool)?.id === id || (tool.inputSchema ?? null) === inputSchema);
    return isMatch ? tool : undefined;
  },
};

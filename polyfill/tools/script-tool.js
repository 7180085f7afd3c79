/** @import { DocumentState, Tool } from "../types.js" */
import { convertRegisterOptions, convertToolDefinition } from "../api/convert.js";
import { getOwnPropertyDescriptor } from "../builtins.js";
import { toObjectJson } from "../to-json.js";
import { createToolId, reportRejection } from "./registry.js";

/** @typedef {ReturnType<typeof readRegistration>} Registration */

/** @param {object | undefined} schema */
const serializeSchema = (schema) => (schema ? toObjectJson(schema, "schema") : undefined);

/**
 * @param {Partial<ReturnType<typeof convertToolDefinition>> & {name: string, description: string}} definition
 * @param {Tool["run"]} run
 * @returns {Tool}
 */
export const toTool = (
  { name, title = "", description, annotations, inputSchema, outputSchema },
  run,
) => ({
  id: createToolId(),
  name,
  title,
  description,
  inputSchema: serializeSchema(inputSchema),
  outputSchema: serializeSchema(outputSchema),
  annotations: annotations ?? undefined,
  kind: "script",
  exposedTo: [],
  run,
});

/** Reads the descriptor, so that a page's getter does not run a second time. @param {any} tool */
export function readToolName(tool) {
  const name = getOwnPropertyDescriptor(tool ?? {}, "name")?.value;
  return typeof name === "string" ? name : "";
}

/**
 * Converts the arguments of `registerTool`, reporting a failure to the watcher.
 * @param {DocumentState} state
 * @param {any} tool
 * @param {unknown} options
 */
export function readRegistration(state, tool, options) {
  try {
    return {
      ...convertToolDefinition(tool, "tool"),
      ...convertRegisterOptions(options, "options"),
    };
  } catch (error) {
    WATCHED: reportRejection(state, readToolName(tool), error);
    throw error;
  }
}

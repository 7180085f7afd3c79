// Registers tools of the polyfill's registry with the browser too, so that its own agent sees them.
/** @import { DocumentState, Tool } from "../types.js" */
import { AbortController, Map } from "../builtins.js";
import { parseWithoutPrototypes } from "../to-json.js";
import { registryListeners } from "../tools/registry.js";

/**
 * Keeps the browser's registry in step with the current and future script tools of `state`.
 * @param {DocumentState} state
 * @param {(definition: object, options: object) => Promise<void>} register The browser's method.
 * @param {(tool: Tool) => Function | undefined} createCallback Undefined leaves the tool out.
 */
export function publishTools(state, register, createCallback) {
  /** @type {Map<Tool | undefined, AbortController>} */
  const controllers = new Map();

  /** @param {Tool} tool */
  function publish(tool) {
    const execute = tool.kind === "script" && !tool.hidden && createCallback(tool);
    if (!execute) return;
    const controller = new AbortController();
    controllers.set(tool, controller);
    const { name, title, description, annotations, exposedTo } = tool;
    const [inputSchema, outputSchema] = [tool.inputSchema, tool.outputSchema].map(
      (json) => json && parseWithoutPrototypes(json),
    );
    const definition = {
      name,
      title,
      description,
      annotations,
      inputSchema,
      outputSchema,
      execute,
    };
    // The page's registration has already succeeded, and stays valid if the browser refuses this.
    register(definition, { exposedTo, signal: controller.signal }).catch(() => {});
  }

  for (const tool of state.tools.values()) publish(tool);
  registryListeners.add((tool, isAdded) => {
    if (tool && isAdded) return publish(tool);
    controllers.get(tool)?.abort();
    controllers.delete(tool);
  });
}

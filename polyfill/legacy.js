/** @import { Agent } from "./agent.js" */
import { addMembers } from "./api/expose.js";
import { AbortController, AbortSignal, apply, listen, Map, WeakMap } from "./builtins.js";
import { getContext, getCurrentState } from "./state.js";

/**
 * Provides the API of early drafts, which Chromium does not have: `navigator.modelContext`,
 * `provideContext`, `clearContext` and `unregisterTool`.
 * @param {Agent} agent
 */
export function installLegacy(agent) {
  if (agent.engine === "none") return;
  const { prototype } = /** @type {any} */ (window).ModelContext;
  const { registerTool } = prototype;

  /** The controller that removes each tool, by context and name. @type {WeakMap<object, Map<string, AbortController>>} */
  const controllersByContext = new WeakMap();
  /** @param {object} owner */
  function getControllers(owner) {
    const byName = controllersByContext.get(owner) ?? new Map();
    controllersByContext.set(owner, byName);
    return byName;
  }

  addMembers(Navigator.prototype, {
    get modelContext() {
      return getContext(getCurrentState());
    },
  });

  addMembers(prototype, {
    /** @param {any} tool @param {any} options */
    async registerTool(tool, options = {}) {
      const byName = getControllers(this);
      const name = `${tool?.name}`;
      const controller = new AbortController();
      const signal = AbortSignal.any([
        controller.signal,
        ...(options?.signal ? [options.signal] : []),
      ]);
      const release = () => byName.get(name) === controller && byName.delete(name);
      if (!byName.has(name) && !signal.aborted) byName.set(name, controller);
      listen(signal, "abort", release);
      try {
        await apply(registerTool, this, [tool, { ...options, signal }]);
      } catch (error) {
        release();
        // Removing a tool at once is not an error in the older API.
        if (!controller.signal.aborted) throw error;
      }
    },

    /** @param {string} name */
    unregisterTool(name) {
      getControllers(this).get(`${name}`)?.abort();
    },

    clearContext() {
      for (const controller of getControllers(this).values()) controller.abort();
    },

    /** @param {{tools?: Iterable<unknown>}} [provided] */
    provideContext(provided) {
      this.clearContext();
      for (const tool of provided?.tools ?? []) this.registerTool(tool);
    },
  });
}

// Reads the browser's registry, and caches its items: `executeTool` accepts no other object.
/** @import { DocumentState } from "../types.js" */
import { apply, isObject, Map } from "../builtins.js";
import { createCallError } from "../errors.js";
import { getContext } from "../state.js";
import { watcher } from "../watcher.js";
import { nativeExecuteTool, nativeGetTools } from "./browser.js";

/** The items of the latest listing, by tool name. @type {Map<string, any>} */
const cachedItems = /* @__PURE__ */ new Map();

/** Chromium 156 names the member `window`, and 161 `source`. @param {any} item */
export const getItemWindow = (item) =>
  isObject(item) && "source" in item ? item.source : item?.window;

/** @param {any} item */
const isRecognized = (item) =>
  typeof item?.name === "string" &&
  typeof item.description === "string" &&
  typeof item.inputSchema !== "string" &&
  getItemWindow(item) !== undefined;

/** Lists the tools of this window. @param {DocumentState} state @returns {Promise<any[]>} */
export async function listOwnItems(state) {
  let items = [];
  try {
    items = [...(await apply(nativeGetTools, getContext(state), []))];
  } catch (error) {
    // These three errors mean that the document may not use the API, so it has no tools.
    if (!/^(NotAllowed|InvalidState|Security)Error/.test(`${error}`)) {
      watcher.onUnsupportedBrowser(`getTools() fails with ${error}`);
    }
  }
  cachedItems.clear();
  for (const item of items) {
    if (!isRecognized(item))
      watcher.onUnsupportedBrowser("getTools() returns items of an unknown shape");
    else if (getItemWindow(item) === window) cachedItems.set(item.name, item);
  }
  return [...cachedItems.values()];
}

/**
 * Calls the browser's `executeTool` for the tool `name`. It lists only if the cached item is
 * missing, or stale because the name has been registered again.
 * @param {DocumentState} state
 * @param {string} name
 * @param {object} input
 * @param {AbortSignal} signal
 * @returns {Promise<string | null>}
 */
export async function executeByName(state, name, input, signal) {
  const execute = () =>
    apply(nativeExecuteTool, state.context, [cachedItems.get(name), input, { signal }]);
  try {
    if (cachedItems.has(name)) return await execute();
  } catch (error) {
    if (/** @type {Error} */ (error)?.name !== "NotFoundError") throw error;
  }
  await listOwnItems(state);
  if (!cachedItems.has(name)) throw createCallError("NotFoundError");
  return execute();
}

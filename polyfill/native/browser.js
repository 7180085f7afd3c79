// The browser's own WebMCP, captured before the polyfill wraps it.
import { getOwnPropertyDescriptor } from "../builtins.js";

/** @param {any} value A bound function or a proxy is native code too, but prints no name. */
export const isBuiltIn = (value) =>
  typeof value === "function" && /^function [\w ]+\(\) { \[native code]/.test(`${value}`);

/** @returns {any} */
export const findContextGetter = () =>
  getOwnPropertyDescriptor(Document.prototype, "modelContext")?.get;

export const nativeGetter = findContextGetter();

/** Another polyfill's getter has source text. */
export const hasNativeGetter = `${nativeGetter}`.includes("[native code]");

export const nativePrototype =
  hasNativeGetter && /** @type {any} */ (window).ModelContext?.prototype;

/** Whether the browser has every method that the native engine relies on. */
export const hasNativeApi = ["registerTool", "getTools", "executeTool"].every(
  (name) => nativePrototype?.[name],
);

/** Whether the browser has the draft's entry point, through which tools bypass our `registerTool`. */
export const hasNativeToolManager = isBuiltIn(getOwnPropertyDescriptor(window, "toolManager")?.get);

export const hasNativeForms = "respondWith" in SubmitEvent.prototype;

/** @type {Record<string, Function>} */
export const {
  executeTool: nativeExecuteTool,
  getTools: nativeGetTools,
  registerTool: nativeRegisterTool,
} = nativePrototype || {};

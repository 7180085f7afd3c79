// `window.toolManager`, from the specification's draft, on the same registry as `modelContext`.
import { addEventHandler } from "../api/event-handler.js";
import { addMembers, exposeInterfaces } from "../api/expose.js";
import { Tool } from "../api/tool.js";
import { apply, get } from "../builtins.js";
import { callHandlers } from "../calls/serve-call.js";
import { joinFrameTree } from "../frames/protocol.js";
import { hasNativeApi, hasNativeToolManager, nativeRegisterTool } from "../native/browser.js";
import { publishTools } from "../native/publish.js";
import { wrapCallback } from "../native/script-tools.js";
import { addDocumentListener, getContext } from "../state.js";
import { handleDraftCall, ToolExecutionError, toolMembers } from "./execute.js";
import { createToolManager, ToolManager } from "./tool-manager.js";
import { ToolSource } from "./tool-source.js";

/** The browser's registry cannot hide a tool or pass on an error, so the frames share ours too. */
function adaptToNativeEngine() {
  const NativeTool = get(window, "Tool");
  if (NativeTool) Object.setPrototypeOf(Tool.prototype, NativeTool.prototype);
  else exposeInterfaces({ Tool });
  addDocumentListener((state) => {
    state.allowed = undefined;
    joinFrameTree(state);
    publishTools(
      state,
      (...args) => apply(nativeRegisterTool, getContext(state), args),
      ({ name, callback }) => callback && wrapCallback(state, name, callback),
    );
  });
}

export function installDraft() {
  if (hasNativeToolManager) Reflect.deleteProperty(window, "ToolManager");
  exposeInterfaces({ ToolExecutionError, ToolManager, ToolSource });
  addEventHandler(ToolSource.prototype, "change", (target) => target instanceof ToolSource);
  addMembers(Tool.prototype, toolMembers);
  callHandlers.toolManager = handleDraftCall;
  const toolManager = createToolManager();
  addMembers(window, {
    get toolManager() {
      return toolManager;
    },
  });
  if (hasNativeApi) adaptToNativeEngine();
}

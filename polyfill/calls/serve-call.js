// The tool's side of a call from a page, whose caller may be in any document.
/** @import { CallHandler, CallRequest, CallResponse, DocumentState, Peer } from "../types.js" */
import { getFailureName } from "../errors.js";
import { SUPERSEDED } from "../forms/session.js";
import { queueTask } from "../tasks.js";
import { isVisibleTo } from "../tools/registry.js";
import { startCall } from "./start-call.js";

/** @type {CallHandler} */
const handleExecuteTool = (state, { name, kind }, { inputJson }, respond) =>
  startCall(state, name, inputJson, {
    onEnd(outcome, text) {
      const error = "error" in outcome && outcome.error;
      if (outcome.status === "submitted") respond({ text: null });
      else if (outcome.status === "completed") {
        respond({ text: kind === "form" ? text : text || "Operation succeeded" });
      } else if (error !== SUPERSEDED) {
        respond({ failure: getFailureName(error) ?? "OperationError" });
      }
    },
  }).cancel;

/** By `CallRequest.api`. Another version of the API adds its own. @type {Record<string, CallHandler>} */
export const callHandlers = { modelContext: handleExecuteTool };

/**
 * Returns the function that cancels the call.
 * @param {DocumentState} state
 * @param {CallRequest} request
 * @param {Peer | undefined} caller Undefined for this document.
 * @param {(response: CallResponse) => void} respond
 */
export function serveCall(state, request, caller, respond) {
  /** @type {(() => void) | undefined} */
  let cancel;
  queueTask(() => {
    const tool = state.tools.get(request.name);
    const handle = callHandlers[request.api ?? "modelContext"];
    if (handle && tool && tool.id === request.toolId && (!caller || isVisibleTo(caller, tool))) {
      cancel = handle(state, tool, request, respond);
    } else respond({ failure: "NotFoundError" });
  });
  return () => queueTask(() => cancel?.());
}

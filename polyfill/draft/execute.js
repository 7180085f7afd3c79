// `Tool.execute`. Unlike `executeTool`, it returns a value and passes on what the tool threw.
/** @import { CallHandler, CallResponse } from "../types.js" */
import { checkActive } from "../api/access.js";
import { convertExecuteOptions, convertObject } from "../api/convert.js";
import { rejectOnThrow } from "../api/expose.js";
import { getToolReference } from "../api/tool.js";
import { AbortController, DOMException, isObject, Promise, parse, String } from "../builtins.js";
import { sendCall } from "../calls/execute-tool.js";
import { startCall } from "../calls/start-call.js";
import { getFailureName } from "../errors.js";
import { getCurrentState } from "../state.js";
import { toObjectJson } from "../to-json.js";

const { structuredClone } = globalThis;

export class ToolExecutionError extends DOMException {
  #cause;

  /** @param {string} message @param {unknown} cause */
  constructor(message = "", cause = undefined) {
    super(message, "ToolExecutionError");
    this.#cause = cause;
  }

  get cause() {
    return this.#cause;
  }
}

/** @param {unknown} reason What the tool threw. @returns {CallResponse} */
function describeRejection(reason) {
  const rejection = { message: "", cause: /** @type {any} */ (undefined) };
  try {
    rejection.message = String(isObject(reason) ? (reason.message ?? "") : reason);
    rejection.cause = structuredClone(reason);
    // A stack would reveal the tool's script URLs to the caller.
    if (rejection.cause instanceof Error) rejection.cause.stack = undefined;
  } catch {
    // A reason that cannot be cloned leaves `cause` undefined.
  }
  return { rejection };
}

/** A tool without natural-language properties exchanges clones, and has no lifecycle events. @type {CallHandler} */
function handleClonedCall(_state, tool, { input }, respond) {
  const controller = new AbortController();
  const execute = /** @type {Function} */ (tool.callback);
  (async () => execute(structuredClone(input), { signal: controller.signal }))().then(
    (result) => {
      try {
        respond({ value: structuredClone(result) });
      } catch {
        respond({ failure: "OperationError" });
      }
    },
    (reason) => respond(describeRejection(reason)),
  );
  return () => controller.abort();
}

/** @type {CallHandler} */
export function handleDraftCall(state, tool, request, respond) {
  if (tool.draft?.usesJson === false) return handleClonedCall(state, tool, request, respond);
  return startCall(state, tool.name, request.inputJson, {
    onEnd(outcome) {
      if (outcome.status === "completed") respond({ value: parse(outcome.json ?? "null") });
      else if (outcome.status === "submitted") respond({ value: null });
      else if (outcome.status !== "error") respond({ failure: "AbortError" });
      else {
        const failure = getFailureName(outcome.error);
        respond(failure ? { failure } : describeRejection(outcome.error));
      }
    },
  }).cancel;
}

/** The result is cloned again to create it in this realm. @param {CallResponse} response */
const getResult = ({ value, rejection }) =>
  rejection
    ? Promise.reject(new ToolExecutionError(rejection.message, structuredClone(rejection.cause)))
    : structuredClone(value);

/** What the draft adds to `Tool`. */
export const toolMembers = {
  /** @param {unknown} input @param {unknown} options */
  execute(input = {}, options = {}) {
    return rejectOnThrow(() => {
      const reference = getToolReference(this);
      convertObject(input, "input");
      const { signal } = convertExecuteOptions(options, "options");
      const state = getCurrentState();
      checkActive(state);
      const payload =
        reference.tool.draft?.usesJson === false
          ? { inputJson: "{}", input: structuredClone(input) }
          : { inputJson: toObjectJson(input, "input") };
      return sendCall(state, reference, { ...payload, api: "toolManager" }, signal, getResult);
    });
  },
};

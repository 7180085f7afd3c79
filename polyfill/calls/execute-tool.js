// The caller's side of a call from a page.
/** @import { CallRequest, CallResponse, DocumentState, ToolReference } from "../types.js" */
import { checkAccess } from "../api/access.js";
import { convertExecuteOptions, convertObject } from "../api/convert.js";
import { getToolReference } from "../api/tool.js";
import { AbortController, onAbort, Promise } from "../builtins.js";
import { createFailure } from "../errors.js";
import { isDocumentConnected, peers } from "../frames/peers.js";
import { runAfterPolicy } from "../frames/policy.js";
import { callPeer } from "../frames/remote-calls.js";
import { queueTask } from "../tasks.js";
import { toObjectJson } from "../to-json.js";
import { serveCall } from "./serve-call.js";

/**
 * Sends a call to the document that registered the tool.
 * @param {DocumentState} state
 * @param {ToolReference} reference
 * @param {Omit<CallRequest, "name" | "toolId">} payload
 * @param {AbortSignal | undefined} signal
 * @param {(response: CallResponse) => unknown} getResult Reads a response that is not a failure.
 * @returns {Promise<unknown>}
 */
export function sendCall(state, { owner, tool }, payload, signal, getResult) {
  signal?.throwIfAborted();
  if (!isDocumentConnected(owner)) throw createFailure("InvalidStateError");

  return new Promise((resolve, reject) => {
    const ended = new AbortController();
    /** @param {CallResponse} response */
    const onResponse = (response) =>
      queueTask(() => {
        ended.abort();
        if (response.failure) reject(createFailure(response.failure));
        else resolve(getResult(response));
      });
    const request = { ...payload, name: tool.name, toolId: tool.id };
    const peer = peers.get(owner.id);
    const cancel = peer
      ? callPeer(peer, request, onResponse)
      : serveCall(state, request, undefined, onResponse);
    const abort = () => {
      reject(signal?.reason);
      cancel();
    };
    onAbort(signal, abort, ended.signal);
  });
}

/**
 * `ModelContext.executeTool`. Throws where Chromium rejects synchronously.
 * @param {DocumentState} state
 * @param {unknown} item
 * @param {unknown} input
 * @param {unknown} options
 */
export function executeTool(state, item, input, options) {
  const reference = getToolReference(item);
  convertObject(input, "input");
  const { signal } = convertExecuteOptions(options, "options");
  return runAfterPolicy(state, () => {
    checkAccess(state);
    const inputJson = toObjectJson(input, "input");
    return sendCall(state, reference, { inputJson }, signal, ({ text }) => text);
  });
}

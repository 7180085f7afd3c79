/** @import { DocumentState } from "../types.js" */
import { createInvalidStateError, createNotAllowedError, NOT_ACTIVE } from "../errors.js";
import { isActive } from "../state.js";

/** Throws if the document is detached. @param {DocumentState} state */
export function checkActive(state) {
  if (!isActive(state)) throw createInvalidStateError(NOT_ACTIVE);
}

/** Throws unless the document may use the API. @param {DocumentState} state */
export function checkAccess(state) {
  checkActive(state);
  if (state.allowed === false) throw createNotAllowedError();
}

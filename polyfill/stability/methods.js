import { checkAccess } from "../api/access.js";
import { throwTypeError } from "../api/convert.js";
import { addMembers, wrapMethod } from "../api/expose.js";
import { getContextState, getCurrentState } from "../state.js";
import { declareStable, holdUntil, openHold } from "./holds.js";

const proposalMethods = {
  beginToolUpdate() {
    let end = () => {};
    WATCHED: end = openHold(getContextState(this), "scope");
    // Compilers use this registered symbol where the browser has no `Symbol.dispose`.
    return { end, [Symbol.dispose ?? Symbol.for("Symbol.dispose")]: end };
  },

  toolsAreStable() {
    WATCHED: declareStable(getContextState(this));
  },
};

const standardMethods = {
  /** @param {unknown} promise */
  waitForToolsUntil(promise) {
    const state = getContextState(this);
    // biome-ignore lint/complexity/noArguments: WebIDL distinguishes a missing argument from `undefined`.
    if (!arguments.length) throwTypeError("promise", "given");
    checkAccess(state);
    holdUntil(state, "promise", promise);
  },
};

export const STABILITY_METHODS = Object.keys({ ...proposalMethods, ...standardMethods });

/** Opens a hold for each call of the browser's own `waitForToolsUntil`. @param {object} prototype */
export function observeNativeWaits(prototype) {
  wrapMethod(prototype, "waitForToolsUntil", (waitNatively, _, args) => {
    waitNatively(...args);
    holdUntil(getCurrentState(), "promise", args[0]);
  });
}

/** @param {object} prototype `ModelContext.prototype`. */
export function addStabilityMethods(prototype) {
  addMembers(prototype, proposalMethods);
  if (!("waitForToolsUntil" in prototype)) addMembers(prototype, standardMethods);
  else WATCHED: observeNativeWaits(prototype);
}

import { throwTypeError } from "../api/convert.js";
import { createInvalidStateError } from "../errors.js";
import { getSession, recordResponse } from "./session.js";

/** The members that WebMCP adds to `SubmitEvent`. @type {object & ThisType<SubmitEvent>} */
export const submitEventMembers = {
  get agentInvoked() {
    return !!getSession(this);
  },

  /** @param {unknown} response */
  respondWith(response) {
    // biome-ignore lint/complexity/noArguments: WebIDL distinguishes a missing argument from `undefined`.
    if (!arguments.length) throwTypeError("response", "given");
    if (!getSession(this)?.submitting || !this.defaultPrevented) {
      throw createInvalidStateError("respondWith() needs agentInvoked and preventDefault()");
    }
    recordResponse(this, response);
  },
};

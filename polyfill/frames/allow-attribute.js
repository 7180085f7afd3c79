import { ownOrigin } from "../builtins.js";
import { getOrigin } from "../tools/origins.js";

/** The declared origin of a frame element, as Permissions Policy defines it. @param {HTMLIFrameElement} frame */
function getDeclaredOrigin(frame) {
  if (frame.matches("[sandbox]:not([sandbox~=allow-same-origin i])")) return "null";
  const origin = getOrigin(frame.src);
  return origin === "null" || frame.srcdoc ? ownOrigin : origin;
}

/**
 * Returns the entries of `feature` in the `allow` attribute, or undefined if it is not named.
 * @param {string} feature
 * @param {string | undefined} allow
 */
export function parseAllowlist(feature, allow) {
  const entries = allow?.match(`(?:^|;)\\s*${feature}(?=[\\s;]|$)([^;]*)`)?.[1];
  if (entries !== undefined) return entries.match(/\S+/g) ?? ["'src'"];
}

/**
 * Whether a frame element in a document of this origin delegates `feature`.
 * @param {string} feature
 * @param {any} frame
 * @param {string} origin Of the document in the frame.
 * @param {boolean} sameOrigin
 */
export function isAllowedInFrame(feature, frame, origin, sameOrigin) {
  const allowlist = parseAllowlist(feature, frame?.allow);
  if (!allowlist) return sameOrigin;
  return allowlist.some((entry) => {
    if (/^'self'$/i.test(entry)) return sameOrigin;
    if (/^'src'$/i.test(entry)) return origin === getDeclaredOrigin(frame);
    return entry === "*" || (origin !== "null" && origin === getOrigin(entry));
  });
}

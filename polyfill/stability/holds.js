// Only an embedder can see a hold, so the standalone file keeps none.
/** @import { HoldKind } from "../agent.js" */
/** @import { DocumentState } from "../types.js" */
import { ToolObservationEvent } from "../api/events.js";
import { getWrappers } from "../api/wrappers.js";
import { dispatch } from "../builtins.js";
import { once } from "../once.js";
import { isActive } from "../state.js";
import { watcher } from "../watcher.js";

/**
 * Returns the function that closes the hold, which is safe to call twice.
 * @param {DocumentState} state
 * @param {HoldKind} kind
 */
export const openHold = (state, kind) =>
  once(isActive(state) ? watcher.onHoldOpened(kind) : undefined);

/** @param {DocumentState} state @param {HoldKind} kind @param {unknown} promise */
export async function holdUntil(state, kind, promise) {
  let close = () => {};
  WATCHED: close = openHold(state, kind);
  try {
    await promise;
  } catch {
    // A rejection ends the hold too. As in Chromium, it is not reported as unhandled.
  }
  close();
}

/**
 * Opens the hold of `<meta name="tool-stability" content="pending">`.
 * @param {DocumentState} state
 * @param {HTMLMetaElement} meta
 */
export function readMeta(state, { name, content }) {
  if (!state.declaredStable && /^\s*tool-stability\s*=\s*pending\s*$/i.test(`${name}=${content}`)) {
    state.closeMetaHold ??= openHold(state, "meta");
  }
}

/** @param {DocumentState} state */
export function declareStable(state) {
  state.declaredStable = true;
  if (isActive(state)) watcher.onDeclared();
  state.closeMetaHold?.();
}

/** @param {DocumentState} state */
export function fireObservation(state) {
  /** @param {unknown} promise */
  const onWait = (promise) => holdUntil(state, "observation", promise);
  if (!state.context) return;
  for (const context of [state.context, ...getWrappers(state)]) {
    dispatch(context, new ToolObservationEvent("toolobservation", { onWait }));
  }
}

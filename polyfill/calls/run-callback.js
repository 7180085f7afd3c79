/** @import { Call } from "../types.js" */
import { parse } from "../builtins.js";

/**
 * Runs a call of a script tool.
 * @param {Call} call
 * @param {Function} execute
 * @param {(settle: () => void) => void} [onStarted] If given, it must activate and settle the call.
 */
export function runCallback(call, execute, onStarted) {
  if (!call.begin()) return;
  const { signal, reportProgress } = call;
  // A throw becomes a rejection, so `toolactivated` always comes before the end.
  const result = (async () => await execute(parse(call.inputJson), { signal, reportProgress }))();
  const settle = () => call.settle(result);
  if (onStarted) {
    // The call reports a rejection, but perhaps in a later task.
    result.catch(() => {});
    return onStarted(settle);
  }
  call.activate();
  settle();
}

// Turns the page's values into text without ever throwing.
import { removePrototype, String, stringify } from "./natives.js";

/** In UTF-16 units of JSON. Stated in docs/limits.md. */
export const MAX_VALUE_LENGTH = 64 * 2 ** 20;

/** @param {() => unknown} read */
function readString(read) {
  try {
    const value = read();
    return value == null ? undefined : String(value);
  } catch {
    return undefined;
  }
}

/** @param {any} error Anything can be thrown. */
export function describeError(error) {
  return removePrototype({
    name: readString(() => error.name) ?? "Error",
    message:
      readString(() => error.message) ??
      (typeof error === "object" ? toJson(error) : undefined) ??
      readString(() => error) ??
      "",
    stack: readString(() => error.stack),
  });
}

/** @param {unknown} value */
export function toJson(value) {
  const json = readString(() => stringify(value));
  return json && json.length <= MAX_VALUE_LENGTH ? json : undefined;
}

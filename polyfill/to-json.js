import { throwTypeError } from "./api/convert.js";
import { entries, isArray, isObject, Map, parse, stringify } from "./builtins.js";

/** `JSON.stringify` finds no `toJSON` on an object without a prototype. @param {unknown} value */
const wrapValue = (value) => ({ __proto__: null, value });

/**
 * `JSON.stringify`. With an embedder it ignores a `toJSON` added to every array or every object.
 * @param {unknown} root
 * @returns {string | undefined}
 */
export function toJson(root) {
  WATCHED: if ("toJSON" in []) return stringifyWithoutInheritedToJson(root);
  return stringify(root);
}

/** Throws a `TypeError` unless the JSON is an object or an array. @param {unknown} value @param {string} name */
export function toObjectJson(value, name) {
  const json = toJson(value) ?? "";
  return /^[[{]/.test(json) ? json : throwTypeError(name, "a JSON object");
}

/** @param {unknown} root */
function stringifyWithoutInheritedToJson(root) {
  const arrayToJson = /** @type {any} */ ([]).toJSON;
  const objectToJson = /** @type {any} */ ({}).toJSON;

  // One copy for each object, so that a cycle is still a cycle.
  const copies = new Map();
  return stringify(wrapValue(root), (key, { value }) => {
    const toJSON = isObject(value) && value.toJSON;
    if (typeof toJSON === "function" && toJSON !== arrayToJson && toJSON !== objectToJson) {
      value = toJSON.call(value, key);
    }
    if (!value || typeof value !== "object") return value;
    if (!copies.has(value)) {
      /** @type {any} */
      const copy = isArray(value) ? [] : { __proto__: null };
      for (const [name, member] of isArray(value) ? value.entries() : entries(value)) {
        copy[name] = wrapValue(member);
      }
      copies.set(value, copy);
    }
    return copies.get(value);
  });
}

/** A value that the browser serialises back to `json`, whatever `toJSON` a page adds. @param {string} json */
export const parseWithoutPrototypes = (json) =>
  parse(json, (_, value) => (isObject(value) ? Object.setPrototypeOf(value, null) : value));

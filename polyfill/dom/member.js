import { apply, get } from "../builtins.js";

const { prototype } = HTMLFormElement;

/**
 * Reads a property or calls a method of a node that may be a form, where a control named
 * `elements`, say, hides the real one.
 * @param {Node} node
 * @param {keyof HTMLFormElement & string} name
 * @param {unknown[]} args
 * @returns {any}
 */
export function getNodeMember(node, name, ...args) {
  const value = get(prototype, name, node);
  return typeof value === "function" ? apply(value, node, args) : value;
}

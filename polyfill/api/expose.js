import { apply, defineProperty, entries, getOwnPropertyDescriptor, Promise } from "../builtins.js";
import { patchProperty } from "../patches.js";

/**
 * Adds methods and accessors to a prototype the way WebIDL does: enumerable and configurable.
 * @template {object} T
 * @param {T} prototype
 * @param {object & ThisType<T>} members
 */
export function addMembers(prototype, members) {
  for (const key of Object.keys(members)) {
    patchProperty(
      prototype,
      key,
      /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(members, key)),
    );
  }
}

/** Exposes classes as global interfaces, except those whose name is in use. @param {Record<string, Function>} classes */
export function exposeInterfaces(classes) {
  for (const [name, value] of entries(classes)) {
    if (name in window) continue;
    const { prototype } = value;
    for (const key of Object.getOwnPropertyNames(prototype)) {
      defineProperty(prototype, key, { enumerable: key !== "constructor" });
    }
    defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
    defineProperty(value, "name", { value: name });
    patchProperty(window, name, { value, writable: true, configurable: true });
  }
}

/**
 * Routes calls of a method through `replacement`, keeping its name and length.
 * @param {any} prototype
 * @param {string} name
 * @param {(callOriginal: (...args: any[]) => any, self: any, args: any[]) => unknown} replacement
 */
export function wrapMethod(prototype, name, replacement) {
  const value = new Proxy(prototype[name], {
    apply: (original, self, args) =>
      replacement((...forwarded) => apply(original, self, forwarded), self, args),
  });
  patchProperty(prototype, name, { value, writable: true, enumerable: true, configurable: true });
}

/**
 * Turns a throw into a rejection. Unlike an async function it adds no microtask, and so works in a
 * detached document too, where microtasks never run.
 * @template T
 * @param {() => Promise<T>} operation
 */
export function rejectOnThrow(operation) {
  try {
    return operation();
  } catch (error) {
    return new Promise((_, reject) => reject(error));
  }
}

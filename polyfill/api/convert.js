// WebIDL conversions. A dictionary's members are read once each, in alphabetical order.
import {
  AbortSignal,
  apply,
  entries,
  getOwnPropertyDescriptor,
  isObject,
  TypeError,
} from "../builtins.js";

/** @template T @typedef {(value: any, name: string) => T} Converter */

/** @type {(name: string, expected: string) => never} */
export const throwTypeError = (name, expected) => {
  throw new TypeError(`'${name}' must be ${expected}`);
};

/** @type {<T>(convert: Converter<T>) => Converter<T>} */
export const makeRequired = (convert) => (value, name) =>
  value === undefined ? throwTypeError(name, "given") : convert(value, name);

/** @type {<T>(convert: Converter<T>) => Converter<T | undefined>} */
export const makeOptional = (convert) => (value, name) =>
  value === undefined ? value : convert(value, name);

/** @type {Converter<string>} */
export const convertString = (value) => `${value}`;

/** @type {Converter<string>} */
export const convertUsvString = (value) => `${value}`.toWellFormed();

/** @type {Converter<boolean>} */
const convertBoolean = (value) => !!value;

/** @type {Converter<Record<string, any>>} */
export const convertObject = (value, name) =>
  isObject(value) ? value : throwTypeError(name, "an object");

/** @type {Converter<Function>} */
export const convertCallback = (value, name) =>
  typeof value === "function" ? value : throwTypeError(name, "a function");

/** @type {Converter<string[]>} */
export const convertStrings = (value, name) =>
  [.../** @type {any} */ (convertObject(value, name))].map((entry) => `${entry}`);

/**
 * An interface's getter throws a `TypeError` on anything else, whichever frame made the object.
 * @type {(holder: object, attribute: string) => Converter<any>}
 */
export const createInstanceConverter = (holder, attribute) => {
  const getter = /** @type {Function} */ (getOwnPropertyDescriptor(holder, attribute)?.get);
  return (value, name) => {
    apply(getter, convertObject(value, name), []);
    return value;
  };
};

/** @type {Converter<AbortSignal | undefined>} */
export const convertSignal = makeOptional(
  createInstanceConverter(AbortSignal.prototype, "aborted"),
);

/**
 * @template {Record<string, Converter<any>>} M
 * @param {M} members
 * @returns {Converter<{[K in keyof M]: ReturnType<M[K]>}>}
 */
export const createDictionaryConverter = (members) => (value, name) => {
  const source = convertObject(value ?? {}, name);
  /** @type {any} */
  const result = {};
  for (const [key, convert] of entries(members)) result[key] = convert(source[key], key);
  return result;
};

const convertAnnotations = makeOptional(
  createDictionaryConverter({
    consequentialHint: convertBoolean,
    debugging: convertBoolean,
    readOnlyHint: convertBoolean,
    untrustedContentHint: convertBoolean,
  }),
);

export const convertToolDefinition = createDictionaryConverter({
  annotations: convertAnnotations,
  description: makeRequired(convertString),
  execute: convertCallback,
  inputSchema: makeOptional(convertObject),
  name: makeRequired(convertString),
  outputSchema: makeOptional(convertObject),
  title: makeOptional(convertUsvString),
});

export const convertRegisterOptions = createDictionaryConverter({
  exposedTo: makeOptional(convertStrings),
  isFinal: convertBoolean,
  signal: convertSignal,
});

export const convertListOptions = createDictionaryConverter({
  fromOrigins: makeOptional(convertStrings),
});

export const convertExecuteOptions = createDictionaryConverter({ signal: convertSignal });

// The draft's dictionaries, and the mapping between its enum hints and the boolean ones.
/** @import { Converter } from "../api/convert.js" */
import {
  convertCallback,
  convertObject,
  convertSignal,
  convertString,
  convertStrings,
  convertUsvString,
  createDictionaryConverter,
  makeOptional,
  makeRequired,
  throwTypeError,
} from "../api/convert.js";

/** @typedef {ReturnType<typeof convertHints>} Hints */

/** @type {(...values: string[]) => Converter<string>} */
const createHintConverter =
  (...values) =>
  (value = "unknown", name) => {
    const text = `${value}`;
    const allowed = ["unknown", ...values];
    return allowed.includes(text) ? text : throwTypeError(name, `one of ${allowed.join(", ")}`);
  };

const convertHints = createDictionaryConverter({
  audienceHint: createHintConverter("user", "developer"),
  effectHint: createHintConverter("none", "modifies", "consequential"),
  outputTrustHint: createHintConverter("trusted", "untrusted"),
});

export const convertToolDefinition = createDictionaryConverter({
  composedUnderAncestorOrigins: makeOptional(convertStrings),
  execute: convertCallback,
  exposedToOrigins: makeOptional(convertStrings),
  name: makeRequired(convertString),
  naturalLanguageProperties: makeOptional(
    createDictionaryConverter({
      annotations: makeOptional(convertHints),
      description: makeRequired(convertString),
      inputSchema: convertObject,
      outputSchema: convertObject,
      title: makeOptional(convertUsvString),
    }),
  ),
  signal: convertSignal,
});

export const convertToolSourceOptions = createDictionaryConverter({
  fromOrigins: makeOptional(convertStrings),
  signal: convertSignal,
});

/** @param {Hints} hints */
export const toBooleanHints = ({ audienceHint, effectHint, outputTrustHint }) => ({
  consequentialHint: effectHint === "consequential",
  debugging: audienceHint === "developer",
  readOnlyHint: effectHint === "none",
  untrustedContentHint: outputTrustHint === "untrusted",
});

/** @param {Readonly<Record<string, boolean>>} annotations @returns {Hints} */
export function toEnumHints({ consequentialHint, debugging, readOnlyHint, untrustedContentHint }) {
  const harmlessEffect = readOnlyHint ? "none" : "unknown";
  return {
    audienceHint: debugging ? "developer" : "unknown",
    effectHint: consequentialHint ? "consequential" : harmlessEffect,
    outputTrustHint: untrustedContentHint ? "untrusted" : "unknown",
  };
}

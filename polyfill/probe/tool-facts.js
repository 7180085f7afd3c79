// What the lint needs to know about a tool, and its listing does not show.
import { getNodeMember } from "../dom/member.js";
import { getToolName, hasAutoSubmit, toolForms } from "../forms/tracker.js";
import { getOwnPropertyDescriptor, Map, removePrototype } from "../harness/natives.js";
import { toJson } from "../harness/values.js";
import { addCallHook, getPrototype } from "./wrap.js";

const DEFINITION_KEYS = /^(name|title|description|(in|out)putSchema|annotations|execute)$/;
const ANNOTATION_KEYS = /^((readOnly|consequential|untrustedContent)Hint|debugging)$/;
const { keys } = Object;

/** By the name of the tool. @type {Map<unknown, object>} */
const unknownKeysByTool = new Map();

/** WebIDL drops the members of a dictionary that it does not know, without an error. */
export function trackUnknownKeys() {
  addCallHook(getPrototype("ModelContext"), "registerTool", (_, [definition]) => {
    try {
      // A getter of the page must not run a second time.
      const getValue = (/** @type {string} */ key) =>
        getOwnPropertyDescriptor(definition, key)?.value;
      const unknownKeys = keys(definition).filter((key) => !DEFINITION_KEYS.test(key));
      const annotationKeys = keys(getValue("annotations") ?? {});
      const unknownAnnotations = annotationKeys.filter((key) => !ANNOTATION_KEYS.test(key));
      if (unknownKeys.length || unknownAnnotations.length) {
        unknownKeysByTool.set(getValue("name"), { unknownKeys, unknownAnnotations });
      } else unknownKeysByTool.delete(getValue("name"));
    } catch {
      // `registerTool` itself rejects a definition that is not an object.
    }
  });
}

/** Returns one JSON text for each tool that has facts, in the form of Python's `ToolFacts`. */
export function describeTools() {
  const facts = [...toolForms].map(describeForm);
  unknownKeysByTool.forEach((unknown, name) => void facts.push({ name, ...unknown }));
  return removePrototype(facts.map((entry) => toJson(entry) ?? ""));
}

/** @param {HTMLFormElement} form @returns {object} */
function describeForm(form) {
  const controls = [...getNodeMember(form, "elements")];
  const isUnnamed = (/** @type {HTMLInputElement} */ control) =>
    control.matches("input, select, textarea") &&
    control.willValidate &&
    !/^(submit|image|file)$/.test(control.type) &&
    !control.name;
  return {
    name: getToolName(form),
    isAutoSubmit: hasAutoSubmit(form),
    hasPasswordField: controls.some((control) => control.type === "password"),
    unnamedControlCount: controls.filter(isUnnamed).length,
  };
}

// The `Tool` interface: an item of `getTools`, which refers to one registration.
/** @import { ToolDescription, ToolOwner, ToolReference } from "../types.js" */
import { parse, TypeError } from "../builtins.js";
import { isDocumentConnected } from "../frames/peers.js";
import { throwTypeError } from "./convert.js";

/** A registered symbol, because a `Tool` from a same-origin frame is a valid argument too. */
const REFERENCE = Symbol.for("webmcp-polyfill.tool");
const CONSTRUCTOR_KEY = {};

export class Tool {
  /** @type {ToolReference} */
  #reference;
  #inputSchema;
  #outputSchema;
  #annotations;

  /** @param {[key: unknown, reference: ToolReference, annotations?: object]} args */
  constructor(...[key, reference, annotations]) {
    if (key !== CONSTRUCTOR_KEY) throw new TypeError("Illegal constructor");
    this.#reference = reference;
    this.#inputSchema = parse(reference.tool.inputSchema ?? "null");
    this.#outputSchema = parse(reference.tool.outputSchema ?? "null");
    this.#annotations = annotations ? { ...annotations } : null;
  }

  get name() {
    return this.#reference.tool.name;
  }

  get description() {
    return this.#reference.tool.description;
  }

  get title() {
    return this.#reference.tool.title;
  }

  get source() {
    const { owner } = this.#reference;
    return isDocumentConnected(owner) ? owner.window : null;
  }

  get origin() {
    return this.#reference.owner.origin;
  }

  get inputSchema() {
    return this.#inputSchema;
  }

  get outputSchema() {
    return this.#outputSchema;
  }

  get annotations() {
    return this.#annotations;
  }

  get [REFERENCE]() {
    return this.#reference;
  }
}

/** @type {(owner: ToolOwner, tool: ToolDescription, annotations?: object) => Tool} */
export const createToolItem = (owner, tool, annotations = tool.annotations) =>
  new Tool(CONSTRUCTOR_KEY, { owner, tool }, annotations);

/** Throws a `TypeError` unless `item` is a `Tool`. @param {any} item @returns {ToolReference} */
export const getToolReference = (item) => item?.[REFERENCE] ?? throwTypeError("tool", "a Tool");

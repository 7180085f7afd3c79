/** @import { DocumentState, Engine } from "./types.js" */
import { throwTypeError } from "./api/convert.js";
import { Map, WeakMap } from "./builtins.js";

/** Keyed by the document and by its context. @type {WeakMap<object, DocumentState>} */
const states = new WeakMap();

/** @type {Engine} */
export let engine;
/** @type {((state: DocumentState) => void)[]} */
const documentListeners = [];

/**
 * @param {Engine} activeEngine
 * @param {(state: DocumentState) => void} onDocument Runs once for each document of this window.
 */
export function trackDocuments(activeEngine, onDocument) {
  engine = activeEngine;
  documentListeners.push(onDocument);
}

/** Runs `listener` for the current document and each later one. @param {(state: DocumentState) => void} listener */
export function addDocumentListener(listener) {
  listener(getCurrentState());
  documentListeners.push(listener);
}

/** The state of a document, created on first use. @param {Document} owner */
export function getDocumentState(owner) {
  let state = states.get(owner);
  if (!state) {
    state = { document: owner, tools: new Map() };
    states.set(owner, state);
    if (owner === document) for (const listener of documentListeners) listener(state);
  }
  return state;
}

export const getCurrentState = () => getDocumentState(document);

/** A document's context, created on first use. @param {DocumentState} state */
export function getContext(state) {
  if (!state.context) {
    state.context = engine.createContext(state);
    states.set(state.context, state);
  }
  return state.context;
}

/** @param {object} value */
export const isContext = (value) => states.get(value)?.context === value;

/** The state of a method's `this`. @param {object} context */
export const getContextState = (context) =>
  states.get(context) ?? throwTypeError("this", "a ModelContext");

/** @param {DocumentState} state */
export const isActive = (state) => !!state.document.defaultView;

// One MutationObserver for the document and its shadow trees. Until a tree has a tool form it
// observes few attributes, and costs one selector query for each added or removed subtree.
import { wrapMethod } from "../api/expose.js";
import { Set } from "../builtins.js";
import { watcher } from "../watcher.js";
import { getNodeMember } from "./member.js";

const TREE_OPTIONS = { childList: true, subtree: true };
const DEFAULT_OPTIONS = { ...TREE_OPTIONS, attributeFilter: ["toolname", "content"] };

const BASE_SELECTOR = "meta,iframe,form[toolname]";
let selector = BASE_SELECTOR;

/**
 * @typedef {object} Listener
 * @property {(element: any, record?: MutationRecord, removed?: boolean) => void} onElement An
 *   element that matches the selector was added, removed or changed.
 * @property {() => void} onBatchEnd
 */
/** @type {Listener} */
let listener;

/** @param {Node} node @param {MutationRecord} record @param {boolean} [removed] */
function visitSubtree(node, record, removed) {
  if (getNodeMember(node, "nodeType") !== 1) return;
  if (getNodeMember(node, "matches", selector)) listener.onElement(node, record, removed);
  if (!getNodeMember(node, "firstElementChild")) return;
  for (const element of getNodeMember(node, "querySelectorAll", selector)) {
    listener.onElement(element, record, removed);
  }
}

/** @param {MutationRecord[]} records */
function onRecords(records) {
  // The parser reports a parent and then each of its children; one query covers them all.
  const covered = new Set();
  for (const record of records) {
    const { target, attributeName } = record;
    if (attributeName ? getNodeMember(target, "matches", `form,${selector}`) : isForm(target)) {
      listener.onElement(target, record);
    }
    for (const node of record.removedNodes) visitSubtree(node, record, true);
    for (const node of record.addedNodes) {
      if (!covered.has(target)) visitSubtree(node, record);
      covered.add(node);
    }
  }
  if (records.length) listener.onBatchEnd();
}

const controlRoots = new WeakSet();
const observer = new MutationObserver(onRecords);

/** @param {Node} node */
export const isForm = (node) => /^form$/i.test(getNodeMember(node, "nodeName"));

/** Handles now the mutations that would otherwise wait for a microtask. */
export const flushMutations = () => onRecords(observer.takeRecords());

/**
 * Also observes the mutations that make Chromium rebuild a schema: any change to a control, but
 * none to a label or an option.
 * @param {Node} root
 */
export function observeControls(root) {
  selector = `${BASE_SELECTOR},input,select,textarea,button,fieldset`;
  controlRoots.add(root);
  observer.observe(root, { ...TREE_OPTIONS, attributes: true });
}

/** @param {Document | Element | ShadowRoot} container */
function observeOpenRoots(container) {
  for (const element of container.querySelectorAll("*")) {
    if (element.shadowRoot?.host === element) observeTree(element.shadowRoot);
  }
}

/**
 * Observes a tree and reports what is in it. That includes open shadow roots, as the parser makes
 * declarative ones without `attachShadow`.
 * @param {Document | ShadowRoot} root
 */
export function observeTree(root) {
  // Observing again would replace the options that `observeControls` has set.
  if (!controlRoots.has(root)) observer.observe(root, DEFAULT_OPTIONS);
  observeOpenRoots(root);
  for (const element of root.querySelectorAll(BASE_SELECTOR)) listener.onElement(element);
}

/** Observes every shadow tree that contains `node`, closed ones included. @param {Node} node */
export function observeShadowAncestors(node) {
  const root = getNodeMember(node, "getRootNode");
  if (!(root instanceof ShadowRoot)) return;
  observeTree(root);
  observeShadowAncestors(root.host);
}

/** Markup can create shadow roots without `attachShadow`. @param {Document | Element | ShadowRoot} container @param {unknown} html */
function scanParsedMarkup(container, html) {
  if (typeof html === "string" && !/shadowrootmode/i.test(html)) return;
  observeOpenRoots(container);
  WATCHED: if (typeof html !== "string" || /shadowrootmode\s*=\s*["']?closed/i.test(html)) {
    watcher.onInspectionNeeded();
  }
}

export const stopObserver = () => observer.disconnect();

/** @param {Listener} mutationListener */
export function startObserver(mutationListener) {
  listener = mutationListener;
  wrapMethod(Element.prototype, "attachShadow", (attachShadow, _, args) => {
    const root = attachShadow(...args);
    observer.observe(root, DEFAULT_OPTIONS);
    return root;
  });
  if (!("parseHTMLUnsafe" in Document)) return;
  wrapMethod(Document, "parseHTMLUnsafe", (parseHtml, _, args) => {
    const parsed = parseHtml(...args);
    scanParsedMarkup(parsed, args[0]);
    return parsed;
  });
  for (const { prototype } of [Element, ShadowRoot]) {
    wrapMethod(prototype, "setHTMLUnsafe", (setHtml, container, args) => {
      setHtml(...args);
      scanParsedMarkup(container, args[0]);
    });
  }
}

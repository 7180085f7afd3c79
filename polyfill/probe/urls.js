// Describes a URL without its query, which may hold secrets.
import { Map } from "../harness/natives.js";

/** @typedef {import("./tasks.js").TaskDetails} TaskDetails */

const { Request, URL } = globalThis;
const MAX_VARIANTS = 10_000;
/** Numbers replace whole URLs, whose queries must not leave the page. @type {Map<string, number>} */
const variants = new Map();
let lastVariant = 0;

/** @param {unknown} resource A URL or a `Request`. @returns {TaskDetails} */
export function describeUrl(resource) {
  const text = resource instanceof Request ? resource.url : resource;
  const url =
    (typeof text === "string" || text instanceof URL) && URL.parse(text, document.baseURI);
  if (!url) return {};
  if (!url.host) return { label: url.protocol };
  if (variants.size > MAX_VARIANTS) variants.clear();
  if (!variants.has(url.href)) variants.set(url.href, ++lastVariant);
  return { label: `${url.protocol}//${url.host}${url.pathname}`, variant: variants.get(url.href) };
}

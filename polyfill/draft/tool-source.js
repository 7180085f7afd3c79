/** @import { Tool } from "../api/tool.js" */
/** @import { ToolOwner } from "../types.js" */
import { checkActive } from "../api/access.js";
import { createInstanceConverter } from "../api/convert.js";
import { createToolItem } from "../api/tool.js";
import { dispatch, Event, onAbort } from "../builtins.js";
import { createInvalidStateError } from "../errors.js";
import { getOwnOwner, peers } from "../frames/peers.js";
import { getCurrentState } from "../state.js";
import { queueTask } from "../tasks.js";
import { compareNames } from "../tools/list-tools.js";
import { parseTrustworthyOrigins } from "../tools/origins.js";
import { registryListeners } from "../tools/registry.js";
import { convertToolSourceOptions, toEnumHints } from "./convert.js";

const { freeze } = Object;
const toWindow = createInstanceConverter(window, "window");

/** @param {Window} source @param {string[]} origins @returns {ToolOwner | undefined} */
function findOwner(source, origins) {
  if (source === window) return getOwnOwner(getCurrentState());
  return [...peers.values()].find(
    (peer) => peer.window === source && (peer.sameOrigin || origins.includes(peer.origin)),
  );
}

/** A live list of the tools that the document in one window exposes to this document. */
export class ToolSource extends EventTarget {
  #source;
  /** @type {readonly Tool[]} */
  #tools = freeze([]);
  /** Identifies the registrations in `#tools`. */
  #signature = "";

  /** @param {unknown} source @param {unknown} options */
  constructor(source, options = {}) {
    super();
    this.#source = /** @type {Window} */ (toWindow(source, "source"));
    const { fromOrigins, signal } = convertToolSourceOptions(options, "options");
    checkActive(getCurrentState());
    if (this.#source.closed) throw createInvalidStateError("The source window is closed");
    const origins = parseTrustworthyOrigins(fromOrigins);
    if (signal?.aborted) return;

    const fireChange = () => dispatch(this, new Event("change"));
    let isUpdateQueued = false;
    const queueUpdate = () => {
      if (isUpdateQueued) return;
      isUpdateQueued = true;
      queueTask(() => {
        isUpdateQueued = false;
        if (!signal?.aborted && this.#update(findOwner(this.#source, origins))) fireChange();
      });
    };
    registryListeners.add(queueUpdate);
    queueUpdate();
    onAbort(signal, () => {
      registryListeners.delete(queueUpdate);
      if (this.#update(undefined)) queueTask(fireChange);
    });
  }

  /** Returns whether the list changed. @param {ToolOwner | undefined} owner */
  #update(owner) {
    const tools = [...(owner?.tools.values() ?? [])].sort(compareNames);
    const signature = tools.map((tool) => `${owner?.id}:${tool.id}`).join();
    if (signature === this.#signature) return false;
    this.#signature = signature;
    this.#tools = freeze(
      tools.map((tool) => {
        const hints = tool.draft?.hints ?? (tool.annotations && toEnumHints(tool.annotations));
        return createToolItem(/** @type {ToolOwner} */ (owner), tool, hints);
      }),
    );
    return true;
  }

  get source() {
    return this.#source;
  }

  get tools() {
    return this.#tools;
  }
}

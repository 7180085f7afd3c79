// Message endpoints whose other side the probe cannot see: sockets, event sources and workers.
import { getFunctionSource, listen, postTask, Set, WeakMap } from "../harness/natives.js";
import { getCallSite } from "./call-sites.js";
import { onListenerAdded } from "./listeners.js";
import { cancelTask, completeTask, startTask } from "./tasks.js";
import { addCallHook, getPrototype } from "./wrap.js";

/** @typedef {import("./tasks.js").Task} Task */

const STATE_EVENTS = new Set(["open", "close", "error", "messageerror", "controllerchange"]);
/** Limits the memory of a sender that never gets a reply. */
const MAX_PENDING_REPLIES = 100;

/**
 * Reports a `reply` task for each message that the page sends and, while the page has a listener,
 * a `listen` task for the next message.
 */
class MessageEndpointTracker {
  /** @type {Task[]} */
  #replyTasks = [];
  /** @type {Task | undefined} */
  #connectTask;
  /** @type {Task | undefined} */
  #listenTask;
  /** The call site that added the latest listener. @type {import("./call-sites.js").CallSite | undefined} */
  #listenerCallSite;
  #listenerCount = 0;
  /** The listeners that only the next message can affect. */
  #onceListenerCount = 0;
  #eventTypes = new Set(["message"]);
  /** Undefined until it opens or carries a message. @type {boolean | undefined} */
  #isOpen;
  #endpoint;
  #label;

  /** @param {any} endpoint @param {string | undefined} label */
  constructor(endpoint, label) {
    this.#endpoint = endpoint;
    this.#label = label;
    listen(endpoint, "message", () => this.#onMessage());
    listen(endpoint, "close", () => this.close());
    listen(endpoint, "error", () => {
      completeTask(this.#connectTask ?? this.#listenTask, true);
      this.close();
    });
    onListenerAdded(endpoint, (_, type, listener, options) =>
      this.addListener(type, listener, !!options?.once),
    );
  }

  /** @param {import("./tasks.js").TaskDetails} details */
  connect(details) {
    this.#connectTask = startTask("connect", details);
    listen(this.#endpoint, "open", () => {
      completeTask(this.#connectTask);
      this.#connectTask = undefined;
      this.open();
    });
  }

  open() {
    this.#isOpen = true;
    this.#restartListenTask();
  }

  close() {
    this.#isOpen = false;
    cancelTask(this.#connectTask);
    this.#restartListenTask();
    for (const task of this.#replyTasks.splice(0)) cancelTask(task);
  }

  /** @param {string} type @param {unknown} listener */
  addListener(type, listener, isOnce = false) {
    if (STATE_EVENTS.has(type)) return;
    if (!this.#eventTypes.has(type)) {
      this.#eventTypes.add(type);
      listen(this.#endpoint, type, () => this.#onMessage());
    }
    this.#listenerCount++;
    if (type === "message" && (isOnce || isPromiseResolver(listener))) this.#onceListenerCount++;
    this.#listenerCallSite = getCallSite("listen", listener);
    this.#restartListenTask();
  }

  expectReply() {
    if (this.#replyTasks.length >= MAX_PENDING_REPLIES) cancelTask(this.#replyTasks.shift());
    const task = startTask("reply", { label: this.#label });
    this.#replyTasks.push(task);
    this.#isOpen ??= true;
    this.#restartListenTask();
    // The listener is often added after the message is sent.
    postTask(() => {
      if (this.#listenerCount || this.#endpoint.onmessage) return;
      cancelTask(task);
      this.#replyTasks = this.#replyTasks.filter((other) => other !== task);
    });
  }

  #onMessage() {
    if (this.#replyTasks.length) completeTask(this.#replyTasks.shift());
    else {
      completeTask(this.#listenTask);
      this.#listenTask = undefined;
    }
    this.#listenerCount -= this.#onceListenerCount;
    this.#onceListenerCount = 0;
    this.#isOpen ??= true;
    this.#restartListenTask();
  }

  #restartListenTask() {
    cancelTask(this.#listenTask);
    this.#listenTask = undefined;
    if (!this.#isOpen || !this.#listenerCount) return;
    this.#listenTask = startTask("listen", {
      label: this.#label,
      callSite: this.#listenerCallSite,
      listenerCount: this.#listenerCount,
    });
  }
}

/** A resolver is native and has no name; a bound function has one. @param {unknown} listener */
const isPromiseResolver = (listener) =>
  typeof listener === "function" &&
  !listener.name &&
  getFunctionSource(listener) === "function () { [native code] }";

/** @type {WeakMap<object, MessageEndpointTracker>} */
const trackers = new WeakMap();

/** Returns the tracker of `endpoint`, creating it on first use. @param {object} endpoint @param {string} [label] */
export function trackEndpoint(endpoint, label) {
  let tracker = trackers.get(endpoint);
  if (!tracker) {
    tracker = new MessageEndpointTracker(endpoint, label);
    trackers.set(endpoint, tracker);
  }
  return tracker;
}

/** @param {object} endpoint */
export const closeEndpoint = (endpoint) => trackers.get(endpoint)?.close();

/** Treats each `onmessage` handler of the interface `name` as a listener. @param {string} name */
export function trackMessageHandlers(name) {
  addCallHook(
    getPrototype(name),
    "onmessage",
    (endpoint, [handler]) => handler && trackers.get(endpoint)?.addListener("message", handler),
    "set",
  );
}

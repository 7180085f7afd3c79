// The one ordered stream of events from this document to Python, in batches.
import { globals, Map, now, postTask, removePrototype, stringify } from "./natives.js";

/** @typedef {{type: string} & Record<string, unknown>} Message */

export const BINDING = "__webmcpHarnessBinding";
/** The minimum interval between batches that have no urgent message. */
const BACKGROUND_INTERVAL_MS = 8;
/** Backpressure: the approximate time that Python takes to process one event. */
const DELAY_PER_EVENT_MS = 0.03;
/** In a batch longer than this, a message that is closed again is omitted. */
const COMPACTION_THRESHOLD = 1000;

/** @type {((payload: string) => void) | undefined} */
let binding;
/** @type {string | undefined} */
let observerId;
/** The current state, replayed to an observer that connects later. @type {Map<string, Message>} */
const openMessages = new Map();
/** @type {Map<string | number, Message>} */
let queue = new Map();
let sequence = 0;
let batchCount = 0;
let hasUrgentMessage = false;
let lastSentAt = -Infinity;
let lastSize = 0;
let scheduledAt = Infinity;
/** @type {(() => void)[]} */
const flushCallbacks = [];

/** Starts streaming to the observer `id`, beginning with the open messages. @param {string} id */
export function connect(id) {
  if (id === observerId) return;
  binding = globals[BINDING] ?? binding;
  delete globals[BINDING];
  observerId = id;
  batchCount = 0;
  queue = new Map(openMessages);
}

export function disconnect() {
  observerId = undefined;
  queue.clear();
}

/** @param {Message} message */
export function send(message, isUrgent = true) {
  enqueue(++sequence, message, isUrgent);
}

/** Sends `message`, and keeps it as current state until `close(key)`. @param {string} key @param {Message} message */
export function open(key, message, isUrgent = true) {
  openMessages.set(key, message);
  enqueue(key, message, isUrgent);
}

/** @param {string} key @param {Message} message */
export function close(key, message, isUrgent = true) {
  if (!openMessages.delete(key)) return;
  if (queue.size > COMPACTION_THRESHOLD && queue.delete(key)) return;
  send(message, isUrgent);
}

/** @param {string} key */
export const isOpen = (key) => openMessages.has(key);

/** @param {() => void} task */
export const onFlush = (task) => flushCallbacks.push(task);

/** Sends what is queued. Returns how many batches the observer should have by then. */
export function flush() {
  for (let i = 0; i < flushCallbacks.length; i++) flushCallbacks[i]();
  if (queue.size && binding) {
    let json = "";
    queue.forEach((message) => {
      json += `${json && ","}${stringify(removePrototype(message))}`;
    });
    lastSize = queue.size;
    lastSentAt = now();
    queue.clear();
    hasUrgentMessage = false;
    batchCount++;
    binding(`[${json}]`);
  }
  return batchCount;
}

/** Schedules a flush for a later task, so that a batch never shows half of a task. */
export function planFlush(isUrgent = false) {
  if (scheduledAt < Infinity && (hasUrgentMessage || !isUrgent)) return;
  hasUrgentMessage ||= isUrgent;
  const time = now();
  const due =
    lastSentAt + (hasUrgentMessage ? 1 : BACKGROUND_INTERVAL_MS) + lastSize * DELAY_PER_EVENT_MS;
  if (due >= scheduledAt) return;
  scheduledAt = due;
  postTask(
    () => {
      if (scheduledAt !== due) return;
      scheduledAt = Infinity;
      flush();
    },
    due > time ? due - time : 0,
  );
}

/** @param {string | number} key @param {Message} message @param {boolean} isUrgent */
function enqueue(key, message, isUrgent) {
  if (!observerId) return;
  queue.set(key, message);
  planFlush(isUrgent);
}

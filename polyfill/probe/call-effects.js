// Reports what a call causes: requests, socket messages, errors, storage writes and navigations.
import { send } from "../harness/channel.js";
import { apply, globals, listen } from "../harness/natives.js";
import { describeError, toJson } from "../harness/values.js";
import { getCallContext, runningCalls, setCallContext } from "./call-context.js";
import { clockTimers } from "./clock.js";
import { cancelTask } from "./tasks.js";
import { describeUrl } from "./urls.js";
import { addCallHook, getPrototype, wrapMember } from "./wrap.js";

/**
 * @typedef {import("./call-context.js").CallContext} CallContext
 * @typedef {{method?: string, url?: string, detail?: string, blocked?: boolean}} EffectDetails
 */

/** Both are stated in docs/limits.md. */
const MAX_EFFECTS_PER_CALL = 1000;
const MAX_DETAIL_LENGTH = 1000;
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1;

let isInstalled = false;

/** Call this just before a tool's callback runs. @param {CallContext} context */
export function enterCall(context) {
  // A page whose tools are never called does not pay for the hooks.
  if (!isInstalled) installHooks();
  runningCalls.add(context);
  setCallContext(context);
}

/** The tasks of the call keep its context. @param {CallContext} context */
export const endCall = (context) => runningCalls.delete(context);

/**
 * Returns the function that reports the end of the request, if a call made it. That function takes
 * the status, or nothing if the request failed.
 * @param {string | undefined} method
 * @param {string | undefined} url
 */
export const reportRequest = (method, url) => reportEffect("request", () => ({ method, url }));

/** Cancels the pending timers of calls whose writes were blocked, before the blocking ends. */
export function cancelGuardedTimers() {
  clockTimers.forEach((timer) => {
    if (!timer.task?.context?.allowedSockets) return;
    timer.reschedule?.(MAX_TIMER_DELAY_MS);
    clockTimers.delete(timer);
    cancelTask(timer.task);
  });
}

/** @param {string} kind @param {() => EffectDetails} describe Runs only if a call is the cause. */
function reportEffect(kind, describe) {
  const context = getCallContext(true);
  if (!context || context.effectCount >= MAX_EFFECTS_PER_CALL) return;
  const identity = { callId: context.callId, id: context.effectCount++ };
  const details = describe();
  const detail = details.detail?.slice(0, MAX_DETAIL_LENGTH);
  const afterEnd = !runningCalls.has(context);
  send({ type: "call-effect", ...identity, kind, ...details, detail, afterEnd });
  return (/** @type {number | undefined} */ status = undefined) =>
    send({ type: "call-response", ...identity, status });
}

function installHooks() {
  isInstalled = true;
  hookRequests();
  hookSockets();
  hookStorage();
  addCallHook(console, "error", (_, args) =>
    reportEffect("console-error", () => ({ detail: args.map(formatValue).join(" ") })),
  );
  listen(window, "error", (/** @type {any} */ event) =>
    reportEffect("console-error", () => ({ detail: event.message })),
  );
  listen(globals.navigation, "navigate", (/** @type {any} */ { destination, navigationType }) =>
    reportEffect("navigation", () => ({
      method: destination.sameDocument ? `same-document ${navigationType}` : navigationType,
      url: describeUrl(destination.url).label,
    })),
  );
}

/** requests.js reports `fetch` and `XMLHttpRequest`. */
function hookRequests() {
  addCallHook(Navigator.prototype, "sendBeacon", (_, [url]) =>
    reportEffect("beacon", () => ({ method: "POST", url: describeUrl(url).label })),
  );
  /** @param {Element} form @param {Element | null} [submitter] */
  const reportSubmission = (form, submitter) => {
    const getOption = (/** @type {string} */ name) =>
      submitter?.getAttribute(`form${name}`) ?? apply(Element.prototype.getAttribute, form, [name]);
    if (getOption("method")?.toUpperCase() !== "POST") return;
    const url = describeUrl(getOption("action") || document.URL).label;
    reportEffect("form-submission", () => ({ method: "POST", url }));
  };
  addCallHook(HTMLFormElement.prototype, "submit", (form) => reportSubmission(form));
  // In the bubble phase, so that the form's own listeners have run.
  window.addEventListener("submit", (/** @type {any} */ event) => {
    if (!event.defaultPrevented) reportSubmission(event.target, event.submitter);
  });
}

/** The browser cannot intercept the messages of an open socket, so they are blocked here. */
function hookSockets() {
  wrapMember(getPrototype("WebSocket"), "send", (original, socket, args) => {
    const patterns = getCallContext(true)?.allowedSockets;
    const getUrl = () => describeUrl(socket.url).label ?? "";
    const blocked = !!patterns && !patterns.some((pattern) => RegExp(pattern).test(getUrl()));
    reportEffect("socket-message", () => ({ method: "SEND", url: getUrl(), blocked }));
    if (!blocked) apply(original, socket, args);
  });
}

function hookStorage() {
  /** @param {string} method @param {unknown} key */
  const reportWrite = (method, key) =>
    reportEffect("storage", () => ({ method, detail: typeof key === "string" ? key : undefined }));
  for (const name of ["setItem", "removeItem", "clear"]) {
    addCallHook(getPrototype("Storage"), name, (storage, [key]) =>
      reportWrite(`${storage === localStorage ? "local" : "session"}Storage.${name}`, key),
    );
  }
  for (const name of ["add", "put", "delete", "clear"]) {
    addCallHook(getPrototype("IDBObjectStore"), name, (store) =>
      reportWrite(`indexedDB.${name}`, store.name),
    );
  }
  for (const name of ["set", "delete"]) {
    addCallHook(getPrototype("CookieStore"), name, (_, [cookie]) =>
      reportWrite(`cookieStore.${name}`, cookie?.name ?? cookie),
    );
  }
  addCallHook(
    Document.prototype,
    "cookie",
    (_, [cookie]) => reportWrite("document.cookie", formatValue(cookie).split("=")[0]),
    "set",
  );
}

/** @param {unknown} value */
function formatValue(value) {
  if (typeof value === "string") return value;
  if (!(value instanceof Error)) return toJson(value) ?? typeof value;
  const { name, message } = describeError(value);
  return `${name}: ${message}`;
}

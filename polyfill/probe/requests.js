// `fetch` and `XMLHttpRequest`. Python learns of the browser's other requests from Playwright.
import { apply, chainPromise, listen, postTask, WeakMap } from "../harness/natives.js";
import { reportRequest } from "./call-effects.js";
import { getCallSite } from "./call-sites.js";
import { onConsumed } from "./consumption.js";
import { onListenerAdded } from "./listeners.js";
import { cancelTask, completeTask, startTask, trackPromise } from "./tasks.js";
import { describeUrl } from "./urls.js";
import {
  addCallHook,
  addConstructHook,
  getPageWrapper,
  getPrototype,
  wrapGlobal,
  wrapMember,
} from "./wrap.js";

/**
 * @typedef {import("./tasks.js").Task} Task
 * @typedef {import("./tasks.js").TaskDetails} TaskDetails
 */

/**
 * The responses to GET requests whose body is an event stream. For a POST, such a body is finite.
 * @type {WeakSet<object>}
 */
export const eventStreamResponses = new WeakSet();

export function trackRequests() {
  trackFetch();
  trackXhr();
}

/** @param {unknown} method */
const normalizeMethod = (method) => (typeof method === "string" ? method.toUpperCase() : "GET");

function trackFetch() {
  wrapGlobal("fetch", (original, self, args) => {
    const response = apply(original, self, args);
    const [resource, options] = args;
    /** @type {TaskDetails} */
    const details = {
      ...describeUrl(resource),
      method: normalizeMethod(options?.method ?? resource?.method),
      keepalive: !!(options?.keepalive ?? resource?.keepalive),
      callSite: getCallSite("request", undefined, getPageWrapper("fetch")),
    };
    /** @type {Task | undefined} */
    let task;
    let isSettled = false;
    const reportStatus = reportRequest(details.method, details.label);
    const promise = chainPromise(
      response,
      (value) => {
        isSettled = true;
        const isEventStream = value.headers.get("content-type")?.startsWith("text/event-stream");
        if (isEventStream && details.method === "GET") eventStreamResponses.add(value);
        reportStatus?.(value.status);
        completeTask(task, !value.ok);
        return value;
      },
      (error) => {
        isSettled = true;
        reportStatus?.();
        if (error?.name === "AbortError") cancelTask(task);
        else completeTask(task, true);
        throw error;
      },
    );
    onConsumed(promise, () => {
      if (!isSettled) task ??= startTask("request", details);
    });
    return promise;
  });

  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrapMember(getPrototype("Response"), name, (original, self, args) =>
      trackPromise(
        apply(original, self, args),
        startTask("body", describeUrl(self?.url || undefined)),
      ),
    );
  }
}

function trackXhr() {
  const prototype = getPrototype("XMLHttpRequest");
  /** @type {WeakMap<object, {url: unknown, method: string, task?: Task, reportStatus?: (status?: number) => void}>} */
  const requests = new WeakMap();
  /** @type {WeakSet<object>} */
  const withListeners = new WeakSet();
  /** @param {XMLHttpRequest} xhr */
  const isConsumed = (xhr) =>
    withListeners.has(xhr) ||
    xhr.onload ||
    xhr.onloadend ||
    xhr.onreadystatechange ||
    xhr.onprogress;

  addConstructHook("XMLHttpRequest", (xhr) => {
    onListenerAdded(xhr, () => withListeners.add(xhr));
    listen(xhr, "readystatechange", () => {
      if (xhr.readyState !== xhr.DONE) return;
      requests.get(xhr)?.reportStatus?.(xhr.status || undefined);
      completeTask(requests.get(xhr)?.task, !xhr.status || xhr.status >= 400);
    });
  });
  addCallHook(prototype, "open", (xhr, [method, url]) => {
    cancelTask(requests.get(xhr)?.task);
    requests.set(xhr, { url, method: normalizeMethod(method) });
  });
  // Before the call, because a synchronous request ends within it.
  wrapMember(prototype, "send", (original, xhr, args) => {
    const request = requests.get(xhr);
    if (request)
      request.reportStatus = reportRequest(request.method, describeUrl(request.url).label);
    return apply(original, xhr, args);
  });
  addCallHook(prototype, "send", (xhr) => {
    const request = requests.get(xhr);
    // A synchronous request has ended by now.
    if (!request || xhr.readyState !== xhr.OPENED) return;
    request.task = startTask("request", { ...describeUrl(request.url), method: request.method });
    // Handlers are often set after `send()`.
    postTask(() => isConsumed(xhr) || cancelTask(request.task));
  });
}

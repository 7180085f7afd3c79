// Dedicated, shared and service workers. The probe sees only their messages to and from the page.
import { send } from "../harness/channel.js";
import { chainPromise, listen } from "../harness/natives.js";
import { closeEndpoint, trackEndpoint, trackMessageHandlers } from "./endpoints.js";
import { expectReplyOnPort } from "./messages.js";
import { cancelTask, completeTask, observePromise, startInternalTask, startTask } from "./tasks.js";
import { describeUrl } from "./urls.js";
import { addCallHook, addConstructHook, getPrototype, wrapMember } from "./wrap.js";

export function trackWorkers() {
  addConstructHook("Worker", (worker) => trackEndpoint(worker, "a worker").open());
  addConstructHook("SharedWorker", ({ port }, [script]) => {
    const { label = "" } = describeUrl(script);
    send({ type: "shared-worker-started", url: label === "blob:" ? `${script}` : label });
    trackEndpoint(port, "a shared worker").open();
  });
  addCallHook(getPrototype("Worker"), "postMessage", (worker, [, options]) => {
    if (!expectReplyOnPort(options)) trackEndpoint(worker).expectReply();
  });
  addCallHook(getPrototype("Worker"), "terminate", closeEndpoint);
  trackMessageHandlers("Worker");

  const container = getPrototype("ServiceWorkerContainer");
  trackMessageHandlers("ServiceWorkerContainer");
  // The tracker must exist before the page adds its listener.
  addCallHook(
    Navigator.prototype,
    "serviceWorker",
    (_, __, instance) => trackEndpoint(instance, "a service worker"),
    "get",
  );
  addCallHook(getPrototype("ServiceWorker"), "postMessage", (_, [, options]) => {
    if (!expectReplyOnPort(options)) trackEndpoint(navigator.serviceWorker).expectReply();
  });
  /** @type {import("./wrap.js").CallHook} */
  const trackReady = (_self, _args, ready) =>
    observePromise(ready, startTask("connect", { label: "serviceWorker.ready" }));
  addCallHook(container, "ready", trackReady, "get");
  wrapMember(container, "register", (original, self, args) =>
    chainPromise(Reflect.apply(original, self, args), trackActivation, (error) => {
      throw error;
    }),
  );
}

/** `statechange` and `controllerchange` come after `register()` has resolved. @param {ServiceWorkerRegistration} registration */
function trackActivation(registration) {
  const worker = registration.installing;
  if (worker) {
    const task = startInternalTask("call", "service worker activation");
    listen(worker, "statechange", () => {
      if (worker.state === "activated" || worker.state === "redundant") completeTask(task);
      // An update stays in the waiting state while the old worker controls a page.
      else if (worker.state === "installed" && navigator.serviceWorker.controller) cancelTask(task);
    });
  }
  return registration;
}

// Embeds the polyfill's sources as the harness does, with a watcher that only records events.
import { install } from "../../polyfill/install.js";

// Some tests replace these.
const NativePromise = Promise;
const { stringify } = JSON;

export function embed() {
  const tools = new Map();
  const holds = [];
  const events = [];
  let pendingCount = 0;
  const waiters = [];

  const notifyWaiters = () => {
    for (const waiter of waiters.splice(0)) waiter();
  };
  const recordEvent = (event) => {
    events.push(event);
    notifyWaiters();
  };
  async function waitUntil(condition) {
    while (!condition()) await new NativePromise((resolve) => waiters.push(resolve));
  }

  const agent = install({
    onToolAdded(tool) {
      tools.set(tool.name, tool);
      recordEvent(`added ${tool.name}`);
    },
    onToolRemoved(tool) {
      tools.delete(tool.name);
      recordEvent(`removed ${tool.name}`);
    },
    onRegistrationRejected: (name, error, holder) =>
      recordEvent(`rejected ${name}: ${error.name}${holder ? `, held by a ${holder.kind}` : ""}`),
    onHoldOpened(kind) {
      holds.push(kind);
      notifyWaiters();
      return () => {
        holds.splice(holds.indexOf(kind), 1);
        notifyWaiters();
      };
    },
    onDeclared: () => recordEvent("declared"),
    onUnsupportedBrowser: (reason) => recordEvent(`unsupported: ${reason}`),
    onInspectionNeeded() {},
    onLifecycleEvent: recordEvent,
    onTaskStarted() {
      pendingCount++;
      return () => {
        pendingCount--;
        notifyWaiters();
      };
    },
  });

  /** Resolves when the polyfill has reported all that it knows. */
  async function waitForIdle() {
    await undefined;
    agent.refresh();
    await waitUntil(() => !pendingCount);
  }

  /** Takes a value or JSON text. Resolves with the outcome, where an error is its name and message. */
  function call(name, input = {}, options = {}) {
    let handle;
    const ended = new NativePromise((resolve) => {
      handle = agent.call(tools.get(name), typeof input === "string" ? input : stringify(input), {
        callId: "call-1",
        mayStart: () => true,
        onAwaitingSubmit: () => recordEvent("awaiting submit"),
        onEnd: ({ error, ...outcome }) =>
          resolve(error ? { ...outcome, error: `${error.name}: ${error.message}` } : outcome),
        ...options,
      });
    });
    return Object.assign(ended, handle);
  }

  return {
    agent,
    call,
    events,
    holds,
    waitForIdle,
    isWorking: () => !!pendingCount,
    tools,
    waitUntil,
  };
}

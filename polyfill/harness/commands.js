// The commands that Python sends to a document.
import { cancelGuardedTimers } from "../probe/call-effects.js";
import { setDomWatching } from "../probe/dom-changes.js";
import { acknowledgeCallSites, advanceClock } from "../probe/fast-forward.js";
import { findImplicitTasks } from "../probe/install.js";
import { onListenerOfType } from "../probe/listeners.js";
import { resetLayoutChecks } from "../probe/rendering.js";
import { describeTools } from "../probe/tool-facts.js";
import { appendInput, cancelCall, runCall, submitCall } from "./calls.js";
import { connect, disconnect, flush } from "./channel.js";
import {
  defineProperty,
  listen,
  now,
  Promise,
  parse,
  postTaskLast,
  removePrototype,
  stringify,
} from "./natives.js";
import { reportNotice, reportOnce } from "./report.js";
import { describeError } from "./values.js";

export const COMMANDS = "__webmcpHarness";

/** @param {import("../agent.js").Agent} agent */
export function exposeCommands(agent) {
  // Listeners from before a late injection cannot be known.
  let hasObservationListener = HARNESS_OPTIONS.late;
  onListenerOfType("toolobservation", () => {
    hasObservationListener = true;
  });

  const createReply = (/** @type {object} */ fields = {}) => {
    acknowledgeCallSites();
    return stringify(removePrototype({ batches: flush(), now: now(), ...fields }));
  };

  const createSyncReply = () => {
    refreshState(agent);
    return createReply({
      listens:
        hasObservationListener || !!(/** @type {any} */ (agent.getContext())?.ontoolobservation),
    });
  };

  /** @type {Record<string, (request: any) => unknown>} */
  const commands = {
    /** Lets queued tasks run, then reports everything up to this moment. */
    sync({ observe, now: immediate, dom, denied, isFirst }) {
      if (isFirst) resetLayoutChecks();
      if (denied) agent.deny();
      setDomWatching(dom);
      if (observe) agent.observe();
      if (immediate) return createSyncReply();
      const { promise, resolve } = Promise.withResolvers();
      // Two tasks: a script that has just arrived takes one task to be queued and one to run.
      postTaskLast(() => postTaskLast(() => resolve(createSyncReply())));
      return promise;
    },
    async advance(request) {
      await advanceClock(request);
      return createReply();
    },
    appendInput,
    call: (request) => runCall(agent, request),
    cancel: ({ callId }) => cancelCall(callId),
    submit: ({ callId }) => submitCall(callId),
    /** Python can read sources only in an event's handler, so it asks for the event. */
    requestSourceSearch: () => reportOnce("source-search", { type: "source-search-needed" }),
    readJsonLd() {
      const scripts = document.querySelectorAll('script[type="application/ld+json" i]');
      const texts = removePrototype(/** @type {string[]} */ ([]));
      for (const script of scripts) texts[texts.length] = script.textContent;
      return createReply({ texts });
    },
    describeTools: () => createReply({ texts: describeTools() }),
    cancelGuardedTimers,
    disconnect,
  };

  defineProperty(globalThis, COMMANDS, {
    value(/** @type {string} */ json) {
      const { 0: observer, 1: command, 2: request } = parse(json);
      connect(observer);
      return commands[command](request) ?? createReply();
    },
  });

  // A `pagehide` listener makes Chromium unload a tab before closing it. That is slower, and never
  // ends if a navigation commits meanwhile.
  listen(window, window === top ? "pageswap" : "pagehide", flush);
  // Python treats a document that returns from the back/forward cache as a new one.
  listen(window, "pageshow", (event) => event.persisted && event.isTrusted && disconnect());
}

/** Reports the state changes that fire no event. @param {import("../agent.js").Agent} agent */
function refreshState(agent) {
  try {
    if (agent.engine !== "none" && isReplaced(agent)) reportNotice("context-replaced");
    findImplicitTasks();
    agent.refresh();
  } catch (error) {
    // The page has broken a built-in. The command must still return its reply.
    reportNotice(
      "page-error",
      `${describeError(error).message} from a built-in that it has replaced`,
    );
  }
}

/** @param {import("../agent.js").Agent} agent */
function isReplaced(agent) {
  try {
    return /** @type {any} */ (document).modelContext !== agent.getContext();
  } catch {
    return true;
  }
}

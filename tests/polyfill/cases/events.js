import {
  context,
  flushTasks,
  getOutcome,
  recordEvents,
  registerAndList,
  registerTool,
  waitForEvent,
  waitForever,
} from "../support.js";

const ALL = "toolchange toolactivated toolcancel";

/** Calls a tool that never returns, and logs what follows `beforeAbort`. */
async function callAndCancel(beforeAbort) {
  const log = [];
  const tool = await registerAndList((_, { signal }) => {
    log.push(`callback ${signal.aborted}`);
    signal.onabort = () => log.push(`signal ${signal.reason.name}`);
    return waitForever();
  });
  recordEvents(context, ALL, log);
  const controller = new AbortController();
  const cancel = waitForEvent(context, "toolcancel");
  context
    .executeTool(tool, {}, { signal: controller.signal })
    .catch((reason) => log.push(`rejected ${reason}`));
  if (beforeAbort) await beforeAbort();
  controller.abort("why");
  log.push("aborted");
  await cancel;
  await flushTasks();
  return log;
}

export default {
  async "events neither bubble nor cancel, and miss the document"() {
    const seen = recordEvents(document, ALL);
    recordEvents(window, "toolchange", seen);
    for (const type of ALL.split(" ")) {
      context.addEventListener(type, (event) =>
        seen.push([`${event}`, event.bubbles, event.cancelable, event.toolName]),
      );
    }
    await callAndCancel();
    return seen;
  },
  async "toolchange comes in a later task, before the promise"() {
    const log = recordEvents(context, ALL);
    const registered = registerTool("a").then(() => log.push("resolved"));
    for (let turn = 0; turn < 20; turn++) await undefined;
    log.push("microtasks");
    await registered;
    return log;
  },
  async "one toolchange for each change, and none for a failure"() {
    const log = recordEvents(context, ALL);
    const controller = new AbortController();
    await Promise.allSettled(
      ["a", "b", "a", ""].map((name) => registerTool(name, {}, { signal: controller.signal })),
    );
    log.push("abort");
    controller.abort();
    log.push("aborted");
    await flushTasks();
    return log;
  },
  async "the callback, then toolactivated, then the promise"() {
    const log = [];
    const tool = await registerAndList(() => log.push("callback"));
    recordEvents(context, ALL, log);
    const running = context.executeTool(tool).then(() => log.push("resolved"));
    for (let turn = 0; turn < 20; turn++) await undefined;
    log.push("microtasks");
    await running;
    await flushTasks();
    return log;
  },
  async "toolactivated fires for a callback that throws"() {
    const tool = await registerAndList(() => decodeURI("%"));
    const log = recordEvents(context, ALL);
    return [await getOutcome(() => context.executeTool(tool)), log];
  },
  async "the caller aborts"() {
    return callAndCancel(() => waitForEvent(context, "toolactivated").then(flushTasks));
  },
  async "the caller aborts in the tick of the call"() {
    return callAndCancel();
  },
  async "the caller aborts beforehand"() {
    const log = [];
    const tool = await registerAndList(() => log.push("callback"));
    recordEvents(context, ALL, log);
    const result = await getOutcome(() =>
      context.executeTool(tool, {}, { signal: AbortSignal.abort("why") }),
    );
    await flushTasks();
    return [result, log];
  },
  async "the caller aborts afterwards"() {
    let signal;
    const tool = await registerAndList((_, options) => ({ signal } = options));
    const log = recordEvents(context, ALL);
    const controller = new AbortController();
    await context.executeTool(tool, {}, { signal: controller.signal });
    controller.abort();
    await flushTasks();
    return [signal.aborted, log];
  },
  async "a tool unregisters itself"() {
    const controller = new AbortController();
    const execute = async (_, { signal }) => {
      controller.abort();
      await flushTasks();
      return signal.aborted;
    };
    const tool = await registerAndList(execute, { signal: controller.signal });
    const log = recordEvents(context, ALL);
    return [await context.executeTool(tool), log];
  },
  async "a tool is unregistered in the tick of the call"() {
    const controller = new AbortController();
    const tool = await registerAndList(() => "ran", { signal: controller.signal });
    const result = getOutcome(() => context.executeTool(tool));
    controller.abort();
    return result;
  },
};

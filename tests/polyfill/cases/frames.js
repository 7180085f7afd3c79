import {
  addFrame,
  appendHtml,
  CROSS_ORIGIN,
  context,
  createDefinition,
  describeItem,
  findTool,
  flushTasks,
  getOutcome,
  getOutcomes,
  getToolNames,
  recordEvents,
  registerTool,
  runIn,
  SAME_ORIGIN,
  THIRD_ORIGIN,
  waitForEvent,
  waitForFrame,
} from "../support.js";

const ALLOW = 'allow="tools"';
const FROM_CROSS_ORIGIN = { fromOrigins: [CROSS_ORIGIN] };
const exposeTool = ({ registerTool }, name, exposedTo) => registerTool(name, {}, { exposedTo });
const list = ({ getToolNames }, fromOrigins) => getToolNames({ fromOrigins });
const tryListing = (frame) => getOutcome(() => frame.run(list));

async function useBlankFrame(attributes) {
  const frame = appendHtml(`<iframe ${attributes}></iframe>`);
  if (attributes) await waitForEvent(frame, "load");
  const inner = frame.contentDocument.modelContext;
  await registerTool("parent");
  await inner.registerTool(createDefinition("child"));
  return [
    await getToolNames(),
    (await inner.getTools()).map(({ name, origin }) => [name, origin]),
    await context.executeTool(await findTool("child")),
  ];
}

/** Calls a tool in a frame that never returns, then does `interrupt` to the frame. */
async function interruptCall(origin, interrupt) {
  const frame = await addFrame(origin, ALLOW);
  await frame.run(({ registerTool, waitForever, waitForEvent, context, SAME_ORIGIN }) => {
    window.activated = waitForEvent(context, "toolactivated").then(() => {});
    return registerTool("slow", { execute: waitForever }, { exposedTo: [SAME_ORIGIN] });
  });
  const tool = await findTool("slow", FROM_CROSS_ORIGIN);
  await flushTasks();
  const log = recordEvents(context, "toolchange toolactivated toolcancel");
  const controller = new AbortController();
  const result = getOutcome(() => context.executeTool(tool, {}, { signal: controller.signal }));
  await frame.run(() => window.activated);
  const seen = await interrupt(frame, controller);
  return [await result, seen, await getToolNames(FROM_CROSS_ORIGIN), log];
}

const remove = (frame) => frame.remove();
function navigate(frame) {
  frame.src += "?next";
  return waitForFrame(() => frame.contentWindow);
}
async function abort(frame, controller) {
  await frame.run(({ waitForEvent, context }) => {
    window.cancelled = waitForEvent(context, "toolcancel").then(({ toolName }) => toolName);
  });
  controller.abort("why");
  return frame.run(() => window.cancelled);
}

export default {
  async "same-origin frames list and call in both directions"() {
    await registerTool("parent");
    const frame = await addFrame(SAME_ORIGIN);
    await frame.run(exposeTool, "child");
    const child = await findTool("child");
    return [
      await getToolNames(),
      await frame.run(list),
      child.source === frame.contentWindow,
      await context.executeTool(child),
      await frame.run(async ({ context, findTool }) =>
        context.executeTool(await findTool("parent")),
      ),
    ];
  },
  async "an about:blank frame"() {
    return useBlankFrame("");
  },
  async "a srcdoc frame"() {
    return useBlankFrame('srcdoc="<p>"');
  },
  async "a frame whose window is touched before it loads"() {
    const frame = appendHtml('<iframe src="/frame"></iframe>');
    const blank = frame.contentDocument;
    await waitForFrame(() => frame.contentWindow);
    await runIn(frame.contentWindow, exposeTool, "loaded");
    return [
      frame.contentDocument === blank,
      await getToolNames(),
      await context.executeTool(await findTool("loaded")),
    ];
  },
  async "a frame that is written to"() {
    const inner = appendHtml("<iframe></iframe>").contentDocument;
    await inner.modelContext.registerTool(createDefinition("before"));
    inner.write('<form toolname="written" tooldescription="d"></form>');
    inner.close();
    await flushTasks();
    return getToolNames();
  },
  async "frames that share a name"() {
    const frame = await addFrame(SAME_ORIGIN);
    await frame.run(({ registerTool }) => registerTool("a", { execute: () => "child" }));
    await registerTool("a", { execute: () => "parent" });
    return getOutcomes(await context.getTools(), (tool) => context.executeTool(tool));
  },
  async "a cross-site frame needs allow, exposedTo and fromOrigins"() {
    const frame = await addFrame(CROSS_ORIGIN, ALLOW);
    await frame.run(exposeTool, "exposed", [SAME_ORIGIN]);
    await frame.run(exposeTool, "private");
    await frame.run(exposeTool, "elsewhere", [THIRD_ORIGIN]);
    const tool = await findTool("exposed", FROM_CROSS_ORIGIN);
    return [
      await getToolNames(),
      await getToolNames(FROM_CROSS_ORIGIN),
      [describeItem(tool), tool.source === frame.contentWindow],
      await context.executeTool(tool),
    ];
  },
  async "a late cross-site frame finds and calls its parent's tools"() {
    await registerTool(
      "exposed",
      { inputSchema: { type: "object" }, annotations: {}, execute: (input) => input },
      { exposedTo: [CROSS_ORIGIN] },
    );
    await registerTool("private");
    return (await addFrame(CROSS_ORIGIN, ALLOW)).run(
      async ({ context, describeItem, SAME_ORIGIN }) => {
        const tools = await context.getTools({ fromOrigins: [SAME_ORIGIN] });
        return [tools.map(describeItem), await context.executeTool(tools[0], { n: 1 })];
      },
    );
  },
  async "a frame that registers in its first script"() {
    await addFrame(CROSS_ORIGIN, ALLOW, { path: "/eager" });
    return getToolNames(FROM_CROSS_ORIGIN);
  },
  async "the allow attribute of a cross-site frame"() {
    const policies = [
      "",
      "tools",
      "tools *",
      "tools 'none'",
      "tools 'self'",
      "tools 'src'",
      `tools ${CROSS_ORIGIN}`,
      `tools ${THIRD_ORIGIN}`,
      "camera; tools",
      "toolsmith",
    ];
    return Promise.all(
      policies.map(async (policy) => tryListing(await addFrame(CROSS_ORIGIN, `allow="${policy}"`))),
    );
  },
  async "wildcards in the allow attribute"() {
    const policies = [`http://*.localhost:${location.port}`, "http://third.localhost:*"];
    return Promise.all(
      policies.map(async (policy) =>
        tryListing(await addFrame(THIRD_ORIGIN, `allow="tools ${policy}"`)),
      ),
    );
  },
  async "allow does not follow a frame to another origin"() {
    const frame = await addFrame(CROSS_ORIGIN, ALLOW);
    frame.contentWindow.location = `${THIRD_ORIGIN}/frame`;
    await waitForFrame(() => frame.contentWindow);
    return tryListing(frame);
  },
  async "allow counts as it was when the frame loaded"() {
    const frame = await addFrame(CROSS_ORIGIN);
    const before = await tryListing(frame);
    frame.allow = "tools";
    await addFrame(CROSS_ORIGIN, ALLOW);
    return [before, await tryListing(frame)];
  },
  async "a nested frame needs every ancestor's permission"() {
    return getOutcomes(
      [
        [ALLOW, ALLOW],
        [ALLOW, ""],
        ["", ALLOW],
      ],
      async ([outer, inner]) =>
        (await addFrame(CROSS_ORIGIN, outer)).run(
          async ({ addFrame, THIRD_ORIGIN }, inner) =>
            (await addFrame(THIRD_ORIGIN, inner)).run(({ getToolNames }) => getToolNames()),
          inner,
        ),
    );
  },
  async "a frame of the top's origin inside a cross-site one"() {
    await registerTool("top");
    const seen = await (await addFrame(CROSS_ORIGIN, ALLOW)).run(
      async ({ addFrame, SAME_ORIGIN }) =>
        (await addFrame(SAME_ORIGIN, 'allow="tools"')).run(({ registerTool, getToolNames }) =>
          registerTool("inner").then(() => getToolNames()),
        ),
    );
    return [seen, await getToolNames(), await context.executeTool(await findTool("inner"))];
  },
  async "a denied frame receives no events"() {
    const frame = await addFrame(SAME_ORIGIN, `allow="tools 'none'"`);
    const log = recordEvents(frame.contentDocument.modelContext, "toolchange");
    await registerTool("a");
    await flushTasks();
    return log;
  },
  async "cross-site siblings of one origin"() {
    const [first, second] = [
      await addFrame(CROSS_ORIGIN, ALLOW),
      await addFrame(CROSS_ORIGIN, ALLOW),
    ];
    await first.run(exposeTool, "first");
    return [await second.run(list), await getToolNames(FROM_CROSS_ORIGIN)];
  },
  async "a frame in a closed shadow root"() {
    const parent = appendHtml("<div></div>").attachShadow({ mode: "closed" });
    await (await addFrame(CROSS_ORIGIN, ALLOW, { parent })).run(exposeTool, "away", [SAME_ORIGIN]);
    await (await addFrame(SAME_ORIGIN, "", { parent })).run(exposeTool, "home");
    return getToolNames(FROM_CROSS_ORIGIN);
  },
  async "which frames receive toolchange"() {
    const frames = [
      await addFrame(SAME_ORIGIN),
      await addFrame(CROSS_ORIGIN, ALLOW),
      await addFrame(THIRD_ORIGIN, ALLOW),
    ];
    for (const frame of frames) {
      await frame.run(({ recordEvents, context }) => {
        window.log = recordEvents(context, "toolchange");
      });
    }
    const controller = new AbortController();
    await registerTool("a", {}, { exposedTo: [CROSS_ORIGIN], signal: controller.signal });
    controller.abort();
    await flushTasks();
    return Promise.all(
      frames.map((frame) => frame.run(({ flushTasks }) => flushTasks().then(() => window.log))),
    );
  },
  async "the page receives only its own messages"() {
    const events = [];
    addEventListener("message", ({ data }) => events.push(data), true);
    const frame = await addFrame(CROSS_ORIGIN, ALLOW);
    await frame.run(exposeTool, "a", [SAME_ORIGIN]);
    await context.executeTool(await findTool("a", FROM_CROSS_ORIGIN));
    return events;
  },
  async "a tool whose frame is already removed"() {
    const frame = await addFrame(SAME_ORIGIN);
    await frame.run(exposeTool, "a");
    const tool = await findTool("a");
    frame.remove();
    return [tool.source, await getOutcome(() => context.executeTool(tool)), await getToolNames()];
  },
  async "a tool whose frame has navigated"() {
    const frame = await addFrame(SAME_ORIGIN);
    await frame.run(exposeTool, "a");
    const tool = await findTool("a");
    await navigate(frame);
    await frame.run(exposeTool, "a");
    return getOutcome(() => context.executeTool(tool));
  },
  async "an item that another frame listed"() {
    await registerTool("a");
    const frameContext = appendHtml("<iframe></iframe>").contentDocument.modelContext;
    return frameContext.executeTool(await findTool("a"));
  },
  async "an abort listener removes its own frame"() {
    const frame = await addFrame(SAME_ORIGIN);
    await frame.run(({ registerTool, waitForever }) => {
      const execute = (_, { signal }) => {
        signal.onabort = () => frameElement.remove();
        return waitForever();
      };
      return registerTool("a", { execute });
    });
    const controller = new AbortController();
    const activated = waitForEvent(frame.contentDocument.modelContext, "toolactivated");
    const tool = await findTool("a");
    const result = getOutcome(() => context.executeTool(tool, {}, { signal: controller.signal }));
    await activated;
    controller.abort("why");
    while (frame.isConnected) await flushTasks();
    return [await result, await getToolNames()];
  },
  async "a form in a frame whose window is touched before it loads"() {
    const frame = appendHtml('<iframe src="/form"></iframe>');
    const blank = frame.contentDocument;
    await waitForEvent(frame, "load");
    await flushTasks();
    return [frame.contentDocument === blank, await getToolNames()];
  },
  async "a same-origin frame is removed mid-call"() {
    return interruptCall(SAME_ORIGIN, remove);
  },
  async "a cross-site frame is removed mid-call"() {
    return interruptCall(CROSS_ORIGIN, remove);
  },
  async "a same-origin frame navigates mid-call"() {
    return interruptCall(SAME_ORIGIN, navigate);
  },
  async "a cross-site frame navigates mid-call"() {
    return interruptCall(CROSS_ORIGIN, navigate);
  },
  async "an abort reaches a same-origin frame"() {
    return interruptCall(SAME_ORIGIN, abort);
  },
  async "an abort reaches a cross-site frame"() {
    return interruptCall(CROSS_ORIGIN, abort);
  },
  async "a popup is isolated"() {
    const popup = open("/frame");
    await waitForFrame(() => popup);
    await runIn(popup, exposeTool, "a");
    const [item] = await popup.document.modelContext.getTools();
    const result = [await getToolNames(), await getOutcome(() => context.executeTool(item))];
    popup.close();
    return result;
  },
};

import {
  addForm,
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
} from "../support.js";

const registerEach = (values, key) =>
  getOutcomes(values, (value, index) => registerTool(`t${index}`, { [key]: value }));
const circular = {};
circular.self = circular;

export default {
  async "it resolves with nothing"() {
    return getOutcome(() => registerTool("a"));
  },
  async "members are read once, in order"() {
    const reads = [];
    const spy = (object) =>
      new Proxy(object, {
        get(target, key) {
          // The polyfill reads `isFinal` for the proposal, and Chromium 156 ignores `outputSchema`.
          if (key !== "isFinal" && (key !== "outputSchema" || "Tool" in window)) reads.push(key);
          return target[key];
        },
      });
    await context.registerTool(spy(createDefinition("a", { annotations: spy({}) })), spy({}));
    return reads;
  },
  async "a schema is serialised once"() {
    let count = 0;
    await registerTool("a", { inputSchema: { toJSON: () => ({ count: ++count }) } });
    return [count, (await findTool("a")).inputSchema];
  },
  async "later changes to the object have no effect"() {
    const tool = createDefinition("a", { inputSchema: { n: 1 }, other: 1 });
    await context.registerTool(tool);
    Object.assign(tool, { name: "b", description: "changed", execute: () => "changed" });
    tool.inputSchema.n = 2;
    const item = await findTool("a");
    return [describeItem(item), await context.executeTool(item)];
  },
  async "required members"() {
    return [
      await registerEach([undefined], "name"),
      await registerEach([undefined], "description"),
      await registerEach([undefined, null, "text", {}], "execute"),
      await getOutcomes([null, 1, "a"], (tool) => context.registerTool(tool)),
    ];
  },
  async "members are converted to strings"() {
    await registerTool(12, { description: null, title: "\ud800" });
    await registerTool("b", { description: 1, title: null });
    const texts = (await context.getTools()).map(({ name, description, title }) => [
      name,
      description,
      title,
    ]);
    return [JSON.stringify(texts), await registerEach([Symbol()], "name")];
  },
  async "options of the wrong type"() {
    const options = [
      { signal: null },
      { signal: {} },
      { exposedTo: "https://a.test" },
      { exposedTo: null },
      { exposedTo: {} },
      1,
      null,
    ];
    return getOutcomes(options, (value, index) => registerTool(`t${index}`, {}, value));
  },
  async "a name in use by a script"() {
    await registerTool("a");
    return [
      await getOutcome(() => registerTool("a", { description: "second" })),
      (await findTool("a")).description,
    ];
  },
  async "a name in use by a form"() {
    await addForm("");
    return getOutcome(() => registerTool("form"));
  },
  async names() {
    return registerEach(
      ["", "a".repeat(128), "a".repeat(129), "a b", "é", "a/b", "a\n", "_-.9Z", "__proto__"],
      "name",
    );
  },
  async descriptions() {
    return registerEach(["", " ", "\t\n\f\r", "\v", "\u00a0", "a".repeat(200_000)], "description");
  },
  async schemas() {
    const schemas = [
      "{}",
      null,
      1,
      circular,
      { toJSON() {} },
      () => {},
      { n: 1n },
      [],
      { type: 7 },
    ];
    return [
      await registerEach(schemas, "inputSchema"),
      (await context.getTools()).map((tool) => tool.inputSchema),
    ];
  },
  async "output schemas"() {
    return registerEach([{}, "{}", null, circular], "outputSchema");
  },
  async "a schema that serialises to a primitive"() {
    return registerEach([{ toJSON: () => 1 }, { toJSON: () => null }, new Date(0)], "inputSchema");
  },
  async "a schema that registers its tool's name"() {
    const toJSON = () => registerTool("a", { description: "inner" }) && {};
    const result = await getOutcome(() => registerTool("a", { inputSchema: { toJSON } }));
    return [result, (await findTool("a")).description];
  },
  async "a schema that throws"() {
    return registerEach([{ toJSON: () => decodeURI("%") }], "inputSchema");
  },
  async "a signal that is already aborted"() {
    return [
      await getOutcome(() => registerTool("a", {}, { signal: AbortSignal.abort("why") })),
      await getToolNames(),
    ];
  },
  async "exposedTo entries"() {
    const entries = [
      "*",
      "",
      "about:blank",
      "http://a.test",
      "a.test",
      "data:,",
      "https://a.test/path",
      "http://localhost:1",
      "http://a.localhost",
      "http://127.0.0.2",
      "http://[::1]",
      "wss://a.test",
      "ws://a.test",
      "file:///a",
      "blob:https://a.test/1",
    ];
    return getOutcomes(entries, (entry, index) =>
      registerTool(`t${index}`, {}, { exposedTo: [entry] }),
    );
  },
  async "the order of the checks"() {
    await registerTool("taken");
    const options = { signal: AbortSignal.abort("why"), exposedTo: ["*"] };
    const tools = [
      { name: "taken", execute: 1 },
      { name: "taken", inputSchema: circular },
      { description: "", inputSchema: circular },
      { inputSchema: circular },
      {},
    ];
    return getOutcomes(tools, (tool) => registerTool("a", tool, options));
  },
  async "aborting before the promise settles"() {
    const log = recordEvents(context, "toolchange");
    const controller = new AbortController();
    const result = getOutcome(() => registerTool("a", {}, { signal: controller.signal }));
    controller.abort("why");
    await flushTasks();
    return [await result, log, await getToolNames()];
  },
  async "aborting later frees the name at once"() {
    const controller = new AbortController();
    await registerTool("a", {}, { signal: controller.signal });
    controller.abort();
    return [
      await getOutcome(() => registerTool("a", { description: "second" })),
      (await findTool("a")).description,
    ];
  },
  async "the name is free inside an earlier abort listener"() {
    const controller = new AbortController();
    let again;
    controller.signal.addEventListener("abort", (event) => {
      event.stopImmediatePropagation();
      again = getOutcome(() => registerTool("a", { description: "second" }));
    });
    await registerTool("a", {}, { signal: controller.signal });
    controller.abort();
    return [await again, (await findTool("a"))?.description];
  },
  async "an abort event that a script fires removes nothing"() {
    const { signal } = new AbortController();
    await registerTool("a", {}, { signal });
    signal.dispatchEvent(new Event("abort"));
    return getToolNames();
  },
  async "the signal of a refused registration removes nothing"() {
    const controller = new AbortController();
    await registerTool("a");
    await getOutcome(() => registerTool("a", {}, { signal: controller.signal }));
    controller.abort();
    return getToolNames();
  },
};

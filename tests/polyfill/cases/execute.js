import {
  context,
  describeItem,
  findTool,
  flushTasks,
  getOutcome,
  getOutcomes,
  recordEvents,
  registerAndList,
  registerTool,
} from "../support.js";

const circular = {};
circular.self = circular;

async function getResults(values) {
  const tool = await registerAndList(({ index }) => values[index]);
  return getOutcomes(values, (_, index) => context.executeTool(tool, { index }));
}

async function tryInputs(inputs) {
  const tool = await registerAndList((input) => ({ input }));
  return getOutcomes(inputs, (input) => context.executeTool(tool, input));
}

export default {
  async "a name is not a tool"() {
    await registerTool("a");
    return getOutcome(() => context.executeTool("a"));
  },
  async "only a listed item is accepted"() {
    const tool = await registerAndList(() => "ran");
    const plain = { ...Object.fromEntries(describeItem(tool)), source: window };
    return getOutcomes([tool, plain, { ...tool }, Object.create(tool), null], (item) =>
      context.executeTool(item),
    );
  },
  async "failures have fixed messages"() {
    const controller = new AbortController();
    const tool = await registerAndList(() => decodeURI("%"), { signal: controller.signal });
    const getMessage = () => context.executeTool(tool).catch(({ message }) => message);
    const thrown = await getMessage();
    controller.abort();
    return [thrown, await getMessage()];
  },
  async "input may be undefined before options"() {
    return context.executeTool(await registerAndList((input) => input), undefined, {});
  },
  async "an item runs only the registration that it was listed from"() {
    const controller = new AbortController();
    const old = await registerAndList(() => "old", { signal: controller.signal });
    controller.abort();
    const whileGone = await getOutcome(() => context.executeTool(old));
    await registerAndList(() => "new");
    return [whileGone, await getOutcome(() => context.executeTool(old))];
  },
  async "valid inputs"() {
    return tryInputs([
      undefined,
      {},
      [1],
      { at: new Date(0), gone: undefined },
      new Map(),
      { text: "\ud800é" },
    ]);
  },
  async "invalid inputs"() {
    return tryInputs([
      "{}",
      1,
      true,
      null,
      () => {},
      { n: 1n },
      circular,
      new Date(0),
      { toJSON() {} },
      { toJSON: () => null },
    ]);
  },
  async "the callback gets a copy made at the call"() {
    const input = { n: 1 };
    const tool = await registerAndList((received) => [received === input, received.n]);
    const running = context.executeTool(tool, input);
    input.n = 2;
    return running;
  },
  async "input that breaks the schema runs, with no defaults"() {
    const inputSchema = {
      type: "object",
      properties: { n: { type: "number" }, m: { default: 1 } },
      required: ["x"],
    };
    await registerTool("a", { inputSchema, execute: (input) => input });
    return context.executeTool(await findTool("a"), { n: "text" });
  },
  async "the callback gets two arguments and no this"() {
    const tool = await registerAndList(function (...args) {
      return [
        typeof this,
        args.length,
        args[1].signal instanceof AbortSignal,
        args[1].signal.aborted,
      ];
    });
    return context.executeTool(tool);
  },
  async "calls overlap, each with its own signal"() {
    const signals = new Set();
    const both = Promise.withResolvers();
    const tool = await registerAndList(async ({ n }, { signal }) => {
      if (signals.add(signal).size === 2) both.resolve();
      await both.promise;
      return n;
    });
    return Promise.all([1, 2].map((n) => context.executeTool(tool, { n })));
  },
  async "string results"() {
    return getResults(["text", '"quoted"', "42", " ", ""]);
  },
  async "a long result is not truncated"() {
    return (await context.executeTool(await registerAndList(() => "a".repeat(5_000_000)))).length;
  },
  async "results with no JSON"() {
    return getResults([undefined, () => {}, { toJSON() {} }]);
  },
  async "primitive results"() {
    return getResults([null, 1.5, -0, Number.NaN, Number.POSITIVE_INFINITY, false, 10n]);
  },
  async "object results"() {
    return getResults([
      { a: [1] },
      [],
      new Map([[1, 2]]),
      new Error("e"),
      document.body,
      { isError: true },
      new Date(0),
      Object("s"),
      Promise.resolve(1),
    ]);
  },
  async "results that cannot be serialised"() {
    return getResults([circular, { n: 1n }]);
  },
  async "a throw reaches neither the caller nor the window"() {
    const log = recordEvents(window, "error unhandledrejection");
    const tool = await registerAndList(({ isAsync }) => {
      if (isAsync) return Promise.reject(new RangeError("secret"));
      throw new RangeError("secret");
    });
    const errors = [];
    for (const isAsync of [false, true]) {
      errors.push(await context.executeTool(tool, { isAsync }).catch((error) => error));
    }
    await flushTasks();
    return [
      errors.map((error) => [
        error.name,
        error instanceof DOMException,
        error.message.includes("secret"),
      ]),
      log,
    ];
  },
  async "options of the wrong type"() {
    const tool = await registerAndList(() => "ran");
    return getOutcomes([null, 1, { signal: null }], (options) =>
      context.executeTool(tool, {}, options),
    );
  },
};

import {
  context,
  describeItem,
  findTool,
  getOutcomes,
  getToolNames,
  registerTool,
} from "../support.js";

export default {
  async "items are new Tool objects"() {
    await registerTool("a", {
      title: "A",
      inputSchema: { type: "object" },
      outputSchema: {},
      annotations: {},
    });
    const [first, second] = [await findTool("a"), await findTool("a")];
    return [
      [describeItem(first), first.source === window, first === second],
      [`${first}`, Object.keys(first), Object.keys(Object.getPrototypeOf(first))],
      first.inputSchema === Reflect.get(first, "inputSchema"),
      ["inputSchema", "annotations"].map((key) => first[key] === second[key]),
    ];
  },
  async defaults() {
    await registerTool("a");
    return describeItem(await findTool("a"));
  },
  async "a schema is a JSON copy"() {
    await registerTool("a", { inputSchema: { at: new Date(0), gone: undefined, n: Number.NaN } });
    return Object.entries((await findTool("a")).inputSchema);
  },
  async "annotations are four booleans"() {
    await registerTool("a", { annotations: { readOnlyHint: "yes", debugging: 0, other: true } });
    await registerTool("b", { annotations: null });
    return (await context.getTools()).map(({ annotations }) =>
      Object.entries(annotations ?? { none: 1 }),
    );
  },
  async "order is by code unit"() {
    for (const name of ["a", "_", "B", "9", "10", "-", "."]) registerTool(name);
    return getToolNames();
  },
  async "a listing has what came before it and not what came after"() {
    registerTool("before");
    const listing = getToolNames();
    registerTool("after");
    return listing;
  },
  async "a listing keeps a tool removed just after it"() {
    const controller = new AbortController();
    await registerTool("a", {}, { signal: controller.signal });
    const listing = getToolNames();
    controller.abort();
    return [await listing, await getToolNames()];
  },
  async "fromOrigins adds to the document's own tools, and is checked"() {
    await registerTool("a");
    const lists = [[], ["https://a.test/path"], ["*"], ["http://a.test"], "https://a.test", null];
    return getOutcomes(lists, (fromOrigins) => getToolNames({ fromOrigins }));
  },
};

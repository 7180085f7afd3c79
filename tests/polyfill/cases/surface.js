import {
  addFrame,
  appendHtml,
  context,
  createDefinition,
  flushTasks,
  getOutcome,
  getOutcomes,
  recordEvents,
  SAME_ORIGIN,
} from "../support.js";

const METHODS = ["registerTool", "getTools", "executeTool"];

function describeProperty(holder, key) {
  const { get, set, value, ...flags } = Object.getOwnPropertyDescriptor(holder, key);
  return { ...flags, get: !!get, set: !!set, name: (get ?? value).name, length: value?.length };
}

const tryEachMethod = ({ context, createDefinition, getOutcomes }) =>
  getOutcomes(
    [
      () => context.registerTool(createDefinition("a")),
      async () => (await context.getTools()).map(({ name, origin }) => [name, origin]),
      async () => context.executeTool((await context.getTools())[0]),
      () => "Tool" in window && context.waitForToolsUntil(1),
    ],
    (operation) => operation(),
  );

export default {
  async "the entry point is one getter"() {
    return [
      describeProperty(Document.prototype, "modelContext"),
      Object.hasOwn(document, "modelContext"),
      document.modelContext === context,
      await getOutcome(() => Document.prototype.modelContext),
    ];
  },
  async "members have the shape of WebIDL"() {
    const handlers = ["ontoolchange", "ontoolactivated", "ontoolcancel"];
    return [...METHODS, ...handlers].map((key) => describeProperty(ModelContext.prototype, key));
  },
  async "interfaces are global"() {
    return [
      ["ModelContext", "ToolActivatedEvent", "ToolCancelEvent"].map((key) =>
        describeProperty(window, key),
      ),
      context instanceof EventTarget,
      `${context}`,
      await getOutcome(() => new ModelContext()),
    ];
  },
  async "Tool is an interface that cannot be constructed"() {
    return [
      describeProperty(window, "Tool"),
      describeProperty(Tool.prototype, "source"),
      await getOutcome(() => new Tool()),
      await getOutcome(() => Tool.prototype.name),
    ];
  },
  async "waitForToolsUntil takes any value"() {
    const log = recordEvents(window, "unhandledrejection");
    const results = await getOutcomes([[], [undefined], [1]], (args) =>
      context.waitForToolsUntil(...args),
    );
    context.waitForToolsUntil(Promise.reject(1));
    await flushTasks();
    return [describeProperty(ModelContext.prototype, "waitForToolsUntil"), results, log];
  },
  async "handler attributes reject a wrong this"() {
    const { get, set } = Object.getOwnPropertyDescriptor(ModelContext.prototype, "ontoolchange");
    return getOutcomes([{}, document, new EventTarget(), undefined], async (target) => [
      await getOutcome(() => get.call(target)),
      await getOutcome(() => set.call(target, null)),
    ]);
  },
  async "events can be constructed"() {
    return getOutcomes([ToolActivatedEvent, ToolCancelEvent], async (Class) => [
      new Class("x", { toolName: 1 }).toolName,
      new Class("x").toolName,
      `${new Class("x")}`,
      describeProperty(Class.prototype, "toolName"),
      Object.getOwnPropertyDescriptor(Class, "length"),
      await getOutcome(() => new Class()),
    ]);
  },
  async "other versions of the API are absent"() {
    return [
      ["modelContext", "modelContextTesting"].map((key) => key in navigator),
      ["provideContext", "unregisterTool", "clearContext"].map((key) => key in context),
      "toolManager" in window,
    ];
  },
  async "methods reject a wrong this"() {
    const args = [createDefinition("a")];
    return getOutcomes(METHODS, (key) => context[key].apply({}, key === "getTools" ? [] : args));
  },
  async "methods reject a missing argument"() {
    return getOutcomes(METHODS, (key) => context[key]());
  },
  async "handler attributes can be set, replaced and cleared"() {
    const log = [context.ontoolchange];
    for (const handler of [() => log.push("first"), () => log.push("second"), "text", null]) {
      context.ontoolchange = handler;
      log.push(typeof context.ontoolchange);
      context.dispatchEvent(new Event("toolchange"));
    }
    return log;
  },
  async "a document that opts out of origin keying"() {
    const frame = await addFrame(`http://unkeyed.localhost:${location.port}`, 'allow="tools"', {
      path: "/unkeyed",
    });
    return frame.run(tryEachMethod);
  },
  async "a frame that is denied the feature is refused"() {
    return (await addFrame(SAME_ORIGIN, `allow="tools 'none'"`)).run(tryEachMethod);
  },
  async "a document with an opaque origin"() {
    return (await addFrame(SAME_ORIGIN, 'sandbox="allow-scripts" allow="tools *"')).run(
      tryEachMethod,
    );
  },
  async "a detached document is refused"() {
    const frame = appendHtml("<iframe></iframe>");
    const detached = frame.contentDocument.modelContext;
    frame.remove();
    return [
      await getOutcome(() => detached.registerTool(createDefinition("a"))),
      await getOutcome(() => detached.getTools()),
    ];
  },
  async "forms gain no properties, and submit events two"() {
    return [
      ["toolname", "toolName", "tooldescription"].map((key) => key in HTMLFormElement.prototype),
      ["agentInvoked", "respondWith"].map((key) => describeProperty(SubmitEvent.prototype, key)),
      new SubmitEvent("submit").agentInvoked,
    ];
  },
};

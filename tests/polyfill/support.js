// Helpers for the differential cases, independent of the implementation that they run on.

export const context = document.modelContext;

export const createDefinition = (name, overrides) => ({
  name,
  description: "d",
  execute: () => name,
  ...overrides,
});
export const registerTool = (name, overrides, options) =>
  context.registerTool(createDefinition(name, overrides), options);
export const getToolNames = async (options) =>
  (await context.getTools(options)).map(({ name }) => name);
export const findTool = async (name, options) =>
  (await context.getTools(options)).find((tool) => tool.name === name);
export const waitForever = () => new Promise(() => {});
export const waitForEvent = (target, type) =>
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

const TOOL_MEMBERS = "name description title origin inputSchema outputSchema annotations".split(
  " ",
);

/** A listed item's members as plain data, without its window. */
export const describeItem = (item) => TOOL_MEMBERS.map((key) => [key, item[key]]);

/** Registers a tool and returns its listed item. */
export async function registerAndList(execute, options) {
  await registerTool("tool", { execute }, options);
  return findTool("tool");
}

/** The result or error name of `operation`. Messages are not specified, so they are left out. */
export async function getOutcome(operation) {
  const describe = (error) => `${error?.name ?? error}`;
  let result;
  try {
    result = operation();
  } catch (error) {
    return `throws ${describe(error)}`;
  }
  try {
    return { value: await result, type: typeof (await result) };
  } catch (error) {
    return `rejects ${describe(error)}`;
  }
}

/** The outcome of `operation` for each of `values`, one after another. */
export async function getOutcomes(values, operation) {
  const results = [];
  for (const [index, value] of values.entries()) {
    results.push(await getOutcome(() => operation(value, index)));
  }
  return results;
}

/** Waits for pending tasks and round trips to the browser. */
export async function flushTasks() {
  for (let round = 0; round < 3; round++) {
    await scheduler.postTask(() => {}, { priority: "background" });
    await context.getTools().catch(() => {});
  }
}

/** Appends the type of each of these events to `log`, and returns it. */
export function recordEvents(target, types, log = []) {
  for (const type of types.split(" ")) {
    target.addEventListener(type, ({ target: { name } }) =>
      log.push(name ? `${type} ${name}` : type),
    );
  }
  return log;
}

/** Appends markup, and returns its first element. */
export function appendHtml(html, parent = document.body) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const first = template.content.firstElementChild;
  parent.append(template.content);
  return first;
}

export const createFormHtml = (controls, attributes = "") =>
  `<form toolname="form" tooldescription="d" ${attributes}>${controls}</form>`;

/** Adds a tool form, and returns it with a function that calls it. */
export async function addForm(controls, attributes) {
  const form = appendHtml(createFormHtml(controls, attributes));
  await flushTasks();
  const tool = await findTool("form");
  return { form, tool, call: (input, options) => context.executeTool(tool, input, options) };
}

/** Responds to an agent's submission with what `answer` returns. */
export function respondToSubmit(form, answer = () => [...new FormData(form)]) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    event.respondWith(answer(event));
  });
}

export const getOriginForHost = (host) => `http://${host}:${location.port}`;
export const SAME_ORIGIN = getOriginForHost("127.0.0.1");
export const CROSS_ORIGIN = getOriginForHost("localhost");
export const THIRD_ORIGIN = getOriginForHost("third.localhost");

/** Runs `operation(support, ...args)` in another window that shows the frame page. */
export function runIn(target, operation, ...args) {
  const { port1, port2 } = new MessageChannel();
  target.postMessage({ source: `${operation}`, args }, "*", [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => ("error" in data ? reject(data.error) : resolve(data.value));
  });
}

/** Resolves when the frame page in `getWindow()` is ready for `runIn`. */
export const waitForFrame = (getWindow) =>
  new Promise((resolve) => {
    addEventListener(
      "message",
      ({ source, data }) => data === "ready" && source === getWindow() && resolve(),
    );
  });

/** Adds a frame, with a `run` that works as `runIn` does. */
export async function addFrame(origin, attributes = "", { path = "/frame", parent } = {}) {
  const frame = appendHtml(`<iframe src="${origin}${path}" ${attributes}></iframe>`, parent);
  await waitForFrame(() => frame.contentWindow);
  return Object.assign(frame, { run: (...args) => runIn(frame.contentWindow, ...args) });
}

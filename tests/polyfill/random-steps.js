// A seeded sequence of registrations, aborts, listings and calls, in the page and in a frame.
import { appendHtml, flushTasks, getOutcome, recordEvents } from "./support.js";

export async function runSteps(steps) {
  const windows = [window, appendHtml("<iframe></iframe>").contentWindow];
  const contexts = windows.map(({ document }) => document.modelContext);
  const logs = contexts.map((context) =>
    recordEvents(context, "toolchange toolactivated toolcancel"),
  );
  const controllers = new Map(contexts.map((context) => [context, []]));
  const results = [];
  const items = [];

  const actions = {
    register(context, name, _, id) {
      const controller = new AbortController();
      controllers.get(context).push(controller);
      const tool = { name, description: `${id}`, execute: (input) => ({ id, input }) };
      return context.registerTool(tool, { signal: controller.signal });
    },
    abort(context, _, pick) {
      const own = controllers.get(context);
      own[pick % own.length]?.abort("why");
    },
    list: async (context) =>
      (await context.getTools()).map((tool) => [
        tool.name,
        tool.description,
        windows.indexOf(tool.source),
      ]),
    // The item is from any earlier listing, so its registration may have been replaced.
    execute: (context, _, pick, id) => context.executeTool(items[pick % items.length], { id }),
  };

  // Chromium keeps one document's operations in order, but those of two documents race.
  const finishAll = async () => {
    await Promise.all(results);
    for (const context of contexts) items.push(...(await context.getTools()));
  };
  for (const [id, { action, where, name, pick, wait }] of steps.entries()) {
    if (wait || where !== steps[id - 1]?.where) await finishAll();
    results.push(getOutcome(() => actions[action](contexts[where], name, pick, id)));
  }
  await finishAll();
  await flushTasks();
  return [await Promise.all(results), logs.map((log) => log.toSorted())];
}

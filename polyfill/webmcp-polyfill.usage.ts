// Never run: `npm run types` checks the declarations against it.

const context = document.modelContext;

export async function register(signal: AbortSignal) {
  using _update = context.beginToolUpdate();
  await context.registerTool(
    {
      name: "add",
      description: "Adds two numbers",
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: true },
      execute({ a, b }: { a: number; b: number }, { signal, reportProgress }) {
        signal.throwIfAborted();
        reportProgress({ progress: 1, total: 1 });
        return a + b;
      },
    },
    { signal, exposedTo: ["https://example.com"], isFinal: true },
  );
}

export async function call(): Promise<string | null> {
  const [tool] = await context.getTools({ fromOrigins: ["https://example.com"] });
  return context.executeTool(tool, { a: 1, b: 2 }, { signal: AbortSignal.timeout(1000) });
}

context.beginToolUpdate().end();
context.waitForToolsUntil(call());
context.toolsAreStable();
context.ontoolobservation = (event) => event.waitUntil(call());
context.addEventListener("toolprogress", ({ progress }) => progress?.toFixed());
window.addEventListener("toolwillexecute", (event) => event.waitUntil(confirm(event.toolName)));
window.addEventListener("toolcomplete", ({ callId, duration }) => callId + duration.toFixed());
document.addEventListener("submit", (event) => event.agentInvoked && event.respondWith("Done"));

// @ts-expect-error A tool needs a description.
context.registerTool({ name: "a", execute() {} });
// @ts-expect-error A name is not a `Tool`.
context.executeTool("add");
// @ts-expect-error `fromOrigins` is a list.
context.getTools({ fromOrigins: "https://example.com" });
// @ts-expect-error Only `toolcomplete` has a result.
window.addEventListener("toolerror", ({ result }) => result);
// @ts-expect-error Only the browser creates a context.
new ModelContext();

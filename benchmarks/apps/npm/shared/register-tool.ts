export interface Tool {
  name: string;
  description: string;
  inputSchema?: object;
  execute(input: Record<string, string>): unknown;
}

/** Registers a tool, and returns the function that removes it. */
export function registerTool(tool: Tool): () => void {
  const controller = new AbortController();
  // Angular declares WebMCP's types, and its compiler alone checks this file.
  const typed = tool as WebMCP.ModelContextTool;
  document.modelContext?.registerTool(typed, { signal: controller.signal }).catch((error) => {
    if (!controller.signal.aborted) throw error;
  });
  return () => controller.abort();
}

/** Returns the schema of an input with the single string property `name`. */
export function createStringSchema(name: string): object {
  return { type: "object", properties: { [name]: { type: "string" } }, required: [name] };
}

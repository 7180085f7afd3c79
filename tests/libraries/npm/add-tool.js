/** The tool that each library registers. It answers in MCP's shape, as their guides do. */
export const addTool = {
  name: "add",
  description: "Add two numbers.",
  inputSchema: {
    type: "object",
    properties: { a: { type: "number" }, b: { type: "number" } },
    required: ["a", "b"],
  },
  execute: async ({ a, b }) => ({ content: [{ type: "text", text: String(a + b) }] }),
};

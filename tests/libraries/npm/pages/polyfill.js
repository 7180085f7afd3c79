import { initializeWebMCPPolyfill } from "@mcp-b/webmcp-polyfill";
import { addTool } from "../add-tool.js";

initializeWebMCPPolyfill();
document.modelContext.registerTool(addTool);

import "@mcp-b/global";
import { addTool } from "../add-tool.js";

document.modelContext.registerTool(addTool);

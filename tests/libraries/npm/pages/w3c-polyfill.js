import "@w3c/webmcp-polyfill/auto";
import { addTool } from "../add-tool.js";

document.modelContext.registerTool(addTool);

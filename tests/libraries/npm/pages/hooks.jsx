import { useWebMCP } from "usewebmcp";
import { addTool } from "../add-tool.js";
import { mount } from "../mount.jsx";

function Calculator() {
  const { state } = useWebMCP(addTool);
  return <output>Calls: {state.executionCount}</output>;
}

mount(Calculator);

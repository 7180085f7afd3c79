import { useWebMCP } from "use-webmcp-tool";
import { addTool } from "../add-tool.js";
import { mount } from "../mount.jsx";

function Calculator() {
  const { registered } = useWebMCP(addTool);
  return <output>{registered ? "Registered" : "Not registered"}</output>;
}

mount(Calculator);

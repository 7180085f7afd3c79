import { useWebMCP } from "@vueuse/core";
import { createApp, h } from "vue";
import { addTool } from "../add-tool.js";

createApp({
  setup() {
    // biome-ignore lint/correctness/useHookAtTopLevel: This is a Vue composable, not a React hook.
    const { isRegistered } = useWebMCP(addTool);
    return () => h("output", isRegistered.value ? "Registered" : "Not registered");
  },
}).mount("#root");

import { onMounted, onUnmounted } from "vue";
import { registerTool } from "../shared/register-tool.ts";

/** Registers a tool while the component is mounted. */
export function useTool(tool) {
  let remove;
  onMounted(() => {
    remove = registerTool(tool);
  });
  onUnmounted(() => remove?.());
}

import { useEffect, useEffectEvent } from "react";
import { registerTool } from "./register-tool.js";

/** Registers a tool while the component is mounted. `execute` sees the latest render's state. */
export function useTool(name, description, execute) {
  const onExecute = useEffectEvent(execute);
  useEffect(
    () => registerTool({ name, description, execute: (input) => onExecute(input) }),
    [name, description],
  );
}

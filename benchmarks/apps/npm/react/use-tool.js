import { useEffect, useEffectEvent } from "react";
import { registerTool } from "../shared/register-tool.ts";

/** Registers a tool while the component is mounted. Calls see the latest render's state. */
export function useTool({ name, description, inputSchema, execute }) {
  const onExecute = useEffectEvent(execute);
  useEffect(
    () => registerTool({ name, description, inputSchema, execute: (input) => onExecute(input) }),
    [name, description, inputSchema],
  );
}

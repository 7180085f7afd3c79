import { afterNextRender, DestroyRef, inject, NgZone } from "@angular/core";
import { registerTool, type Tool } from "../shared/register-tool";

/** Registers a tool from the component's first render until it is destroyed. */
export function provideTool(tool: Tool): void {
  const zone = inject(NgZone);
  const destroyRef = inject(DestroyRef);
  // The browser calls a tool from outside the zone, where no change detection would follow.
  const execute: Tool["execute"] = (input) => zone.run(() => tool.execute(input));
  afterNextRender(() => destroyRef.onDestroy(registerTool({ ...tool, execute })));
}

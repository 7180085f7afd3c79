import { Component } from "@angular/core";
import { createStringSchema } from "../shared/register-tool";
import { provideTool } from "./provide-tool";

@Component({ selector: "route-planner", template: "<p>Route: {{ stops.join(' → ') }}</p>" })
export class RoutePlanner {
  protected readonly stops = ["Depot"];

  constructor() {
    provideTool({
      name: "add_stop",
      description: "Add a stop to today's route.",
      inputSchema: createStringSchema("place"),
      execute: ({ place }) => this.stops.push(place),
    });
  }
}

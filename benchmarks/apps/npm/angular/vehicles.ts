import { Component, inject } from "@angular/core";
import { ActivatedRoute, Router } from "@angular/router";
import { provideTool } from "./provide-tool";
import { RoutePlanner } from "./route-planner";

@Component({
  imports: [RoutePlanner],
  template: `
    <ul class="entrance">
      @for (vehicle of vehicles; track vehicle) { <li>{{ vehicle }}</li> }
    </ul>
    @defer (on idle) { <route-planner /> }
  `,
})
export class Vehicles {
  protected readonly vehicles: string[] = inject(ActivatedRoute).snapshot.data.vehicles;

  constructor() {
    const router = inject(Router);
    provideTool({
      name: "list_vehicles",
      description: "List the vehicles.",
      execute: () => this.vehicles,
    });
    provideTool({
      name: "open_workshop",
      description: "Go to the workshop's jobs.",
      execute: () => void router.navigateByUrl("/workshop"),
    });
  }
}

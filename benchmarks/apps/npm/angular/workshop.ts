import { Component, inject } from "@angular/core";
import { ActivatedRoute, Router } from "@angular/router";
import { createStringSchema } from "../shared/register-tool";
import { provideTool } from "./provide-tool";

@Component({
  template: `
    <ul class="entrance">
      @for (job of jobs; track $index) { <li>{{ job }}</li> }
    </ul>
  `,
})
export class Workshop {
  protected readonly jobs: string[] = inject(ActivatedRoute).snapshot.data.jobs;

  constructor() {
    const router = inject(Router);
    provideTool({
      name: "book_service",
      description: "Book a vehicle in for a service.",
      inputSchema: createStringSchema("vehicle"),
      execute: ({ vehicle }) => this.jobs.push(`${vehicle}: service`),
    });
    provideTool({
      name: "open_vehicles",
      description: "Go back to the vehicles.",
      execute: () => void router.navigateByUrl("/"),
    });
  }
}

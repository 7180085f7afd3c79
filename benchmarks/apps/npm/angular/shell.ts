import { HttpClient } from "@angular/common/http";
import { Component, inject } from "@angular/core";
import { toSignal } from "@angular/core/rxjs-interop";
import { RouterLink, RouterOutlet } from "@angular/router";
import { switchMap, timer } from "rxjs";
import { provideTool } from "./provide-tool";

@Component({
  selector: "[id=root]",
  imports: [RouterLink, RouterOutlet],
  template: `
    <header>
      <a routerLink="/">Fleet desk</a>
      <span class="live">{{ status()?.moving }} on the road</span>
    </header>
    <router-outlet />
  `,
})
export class Shell {
  private readonly http = inject(HttpClient);
  protected readonly status = toSignal(
    timer(0, 3000).pipe(switchMap(() => this.http.get<{ moving: number }>("/api/status.json"))),
  );

  constructor() {
    provideTool({
      name: "get_fleet_status",
      description: "Count the vehicles on the road.",
      execute: () => this.status(),
    });
  }
}

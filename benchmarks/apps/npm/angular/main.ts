import "zone.js";
import { HttpClient, provideHttpClient } from "@angular/common/http";
import { inject, provideZoneChangeDetection } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { provideRouter, type Routes } from "@angular/router";
import { Shell } from "./shell";

const createResolver = (name: string) => () => inject(HttpClient).get(`/api/${name}.json`);

const routes: Routes = [
  {
    path: "",
    resolve: { vehicles: createResolver("vehicles") },
    loadComponent: () => import("./vehicles").then((module) => module.Vehicles),
  },
  {
    path: "workshop",
    resolve: { jobs: createResolver("jobs") },
    loadComponent: () => import("./workshop").then((module) => module.Workshop),
  },
];

bootstrapApplication(Shell, {
  providers: [
    provideZoneChangeDetection({ eventCoalescing: true }),
    provideHttpClient(),
    provideRouter(routes),
  ],
});

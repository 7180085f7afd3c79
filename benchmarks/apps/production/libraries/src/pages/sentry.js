import * as Sentry from "@sentry/browser";
import { fetchJson, getSentryDsn } from "../../shared/api.js";
import { mountStore } from "../store.js";
import { mountList } from "../views.js";

Sentry.init({
  dsn: getSentryDsn(),
  integrations: [Sentry.browserTracingIntegration(), Sentry.replayIntegration()],
  tracesSampleRate: 1,
  replaysSessionSampleRate: 1,
  replaysOnErrorSampleRate: 1,
});

Sentry.startSpan({ name: "mount store" }, async () => {
  await mountStore();
  mountList("cart", await fetchJson("cart"));
});

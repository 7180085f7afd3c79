import * as Sentry from "@sentry/nextjs";
import posthog from "posthog-js";
import { getBackendUrl, getSentryDsn } from "./shared/api.js";

Sentry.init({
  dsn: getSentryDsn(),
  integrations: [Sentry.replayIntegration()],
  tracesSampleRate: 1,
  replaysSessionSampleRate: 1,
  replaysOnErrorSampleRate: 1,
});
posthog.init("phc_benchmark", {
  api_host: getBackendUrl(),
  defaults: "latest",
  // By default PostHog drops a headless browser's events. The posthog app covers that case.
  opt_out_useragent_filter: true,
});

export const onRouterTransitionStart = Sentry.captureRouterTransitionStart;

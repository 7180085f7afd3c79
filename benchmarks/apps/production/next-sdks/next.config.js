import { withSentryConfig } from "@sentry/nextjs/config";

// These options only stop the build from contacting Sentry.
export default withSentryConfig(
  {},
  { telemetry: false, sourcemaps: { upload: false }, release: { create: false, finalize: false } },
);

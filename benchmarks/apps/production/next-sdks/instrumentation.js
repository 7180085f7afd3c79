import * as Sentry from "@sentry/nextjs";
import { getSentryDsn } from "./shared/api.js";

export function register() {
  Sentry.init({ dsn: getSentryDsn(), tracesSampleRate: 1 });
}

export const onRequestError = Sentry.captureRequestError;

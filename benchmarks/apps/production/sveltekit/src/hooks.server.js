import { getBackendUrl } from "../shared/api.js";

export function handle({ event, resolve }) {
  return resolve(event, {
    transformPageChunk: ({ html }) => html.replace("{backend_url}", getBackendUrl()),
  });
}

import { fetchJson } from "../../shared/api.js";

export async function load() {
  // SvelteKit streams a promise that is not awaited.
  return { recommendations: fetchJson("recommendations"), products: await fetchJson("products") };
}

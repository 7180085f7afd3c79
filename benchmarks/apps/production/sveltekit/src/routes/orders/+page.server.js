import { fetchJson } from "../../../shared/api.js";

export function load() {
  return { orders: fetchJson("orders") };
}

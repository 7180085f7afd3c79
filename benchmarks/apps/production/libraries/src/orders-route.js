import { fetchJson } from "../shared/api.js";
import { mountList } from "./views.js";

export async function mountOrders() {
  mountList("orders", await fetchJson("orders"));
}

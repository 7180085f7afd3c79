import { fetchJson } from "../shared/api.js";
import { mountList, registerOrdersRoute } from "./views.js";

/** Mounts the catalog, whose orders route is a lazy chunk. */
export async function mountStore() {
  const unmountProducts = mountList("products", await fetchJson("products"));
  registerOrdersRoute(async () => {
    const { mountOrders } = await import("./orders-route.js");
    unmountProducts();
    await mountOrders();
  });
}

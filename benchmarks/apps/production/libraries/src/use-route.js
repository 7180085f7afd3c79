import { useState } from "react";
import { useTool } from "../shared/use-tool.js";

/** Returns the current route, `products` or `orders`, and registers `open_orders`. */
export function useRoute() {
  const [route, setRoute] = useState("products");
  useTool("open_orders", "Go to the order history.", () => {
    history.pushState(null, "", "orders");
    setRoute("orders");
  });
  return route;
}

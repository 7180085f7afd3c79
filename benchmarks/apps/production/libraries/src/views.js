import { registerTool } from "../shared/register-tool.js";

/** Renders `items` and registers `list_${subject}`. Returns the function that undoes both. */
export function mountList(subject, items) {
  const list = document.createElement("ul");
  for (const { name } of items) list.appendChild(document.createElement("li")).append(name);
  document.getElementById("root").append(list);
  const unregister = registerTool({
    name: `list_${subject}`,
    description: `List the ${subject}.`,
    execute: () => items,
  });
  return () => {
    unregister();
    list.remove();
  };
}

/** Registers `open_orders`, which pushes a history entry and calls `onNavigate`. */
export function registerOrdersRoute(onNavigate) {
  registerTool({
    name: "open_orders",
    description: "Go to the order history.",
    execute() {
      history.pushState(null, "", "orders");
      onNavigate();
    },
  });
}

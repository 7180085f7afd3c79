<script>
  import { onMount } from "svelte";
  import { goto } from "$app/navigation";
  import { registerTool } from "../../shared/register-tool.js";

  const { children } = $props();
  let Cart = $state();

  onMount(() => {
    import("../lib/Cart.svelte").then((module) => (Cart = module.default));
    return registerTool({
      name: "open_orders",
      description: "Go to the order history.",
      execute: () => void goto("/orders"),
    });
  });
</script>

<nav><a href="/">Store</a> <a href="/orders">Orders</a></nav>
<main>{@render children()}</main>
<Cart />

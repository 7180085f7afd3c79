<script>
  import { fade } from "svelte/transition";
  import { fetchJson } from "../../shared/api.js";
  import ItemList from "./ItemList.svelte";
</script>

{#await fetchJson("cart") then items}
  <aside transition:fade><ItemList subject="cart" {items} /></aside>
{/await}

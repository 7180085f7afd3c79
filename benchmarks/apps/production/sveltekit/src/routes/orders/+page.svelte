<script>
  import ItemList from "../../lib/ItemList.svelte";

  const { data } = $props();
</script>

{#await data.orders}
  <p>Loading orders…</p>
{:then items}
  <ItemList subject="orders" {items} />
{/await}

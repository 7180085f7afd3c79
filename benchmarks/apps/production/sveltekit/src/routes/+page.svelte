<script>
  import ItemList from "../lib/ItemList.svelte";

  const { data } = $props();
</script>

<ItemList subject="products" items={data.products} />
{#await data.recommendations}
  <p>Loading recommendations…</p>
{:then items}
  <ItemList subject="recommendations" {items} />
{/await}

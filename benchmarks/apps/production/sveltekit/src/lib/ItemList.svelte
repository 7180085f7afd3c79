<script>
  import { registerTool } from "../../shared/register-tool.js";

  const { subject, items } = $props();
  $effect(() =>
    registerTool({ name: `list_${subject}`, description: `List the ${subject}.`, execute: () => items }),
  );
</script>

<ul aria-label={subject}>
  {#each items as { id, name } (id)}<li>{name}</li>{/each}
</ul>

<script setup>
import { getJson } from "../shared/api.js";
import { useTool } from "./use-tool.js";

useTool({
  name: "suggest_recipe",
  description: "Suggest something to cook.",
  execute: async () => (await getJson("profile")).favourite,
});
</script>

<template>
  <p class="entrance">Not sure what to cook? Ask for a suggestion.</p>
</template>

<script setup>
import { defineAsyncComponent } from "vue";
import { useRouter } from "vue-router";
import { getJson } from "../shared/api.js";
import { createStringSchema } from "../shared/register-tool.ts";
import { useTool } from "./use-tool.js";

const DailySuggestion = defineAsyncComponent({
  loader: () => import("./DailySuggestion.vue"),
  suspensible: false,
});
const router = useRouter();
const recipes = await getJson("recipes");

useTool({
  name: "search_recipes",
  description: "Find recipes by name.",
  inputSchema: createStringSchema("query"),
  execute: ({ query }) => recipes.filter((recipe) => recipe.includes(query)),
});
useTool({
  name: "open_shopping_list",
  description: "Go to the shopping list.",
  execute: () => void router.push("/shopping"),
});
</script>

<template>
  <main>
    <ul><li v-for="recipe in recipes" :key="recipe">{{ recipe }}</li></ul>
    <DailySuggestion />
  </main>
</template>

<script setup>
import { reactive } from "vue";
import { useRouter } from "vue-router";
import { getJson } from "../shared/api.js";
import { createStringSchema } from "../shared/register-tool.ts";
import { useTool } from "./use-tool.js";

const router = useRouter();
const items = reactive(await getJson("shopping"));

useTool({
  name: "add_ingredient",
  description: "Add to the shopping list.",
  inputSchema: createStringSchema("name"),
  execute: ({ name }) => items.push(name),
});
useTool({
  name: "open_recipes",
  description: "Go back to the recipes.",
  execute: () => void router.push("/"),
});
</script>

<template>
  <main>
    <ul><li v-for="item in items" :key="item">{{ item }}</li></ul>
  </main>
</template>

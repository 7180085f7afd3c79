<script setup>
import { onUnmounted, ref } from "vue";
import { useTool } from "./use-tool.js";

const seconds = ref(0);
const timer = setInterval(() => seconds.value++, 1000);
onUnmounted(() => clearInterval(timer));
useTool({ name: "read_timer", description: "Read the kitchen timer.", execute: () => seconds.value });
</script>

<template>
  <header>
    <RouterLink to="/">Recipe box</RouterLink>
    <span class="live">{{ seconds }} s</span>
  </header>
  <RouterView v-slot="{ Component }">
    <Transition v-if="Component" name="fade" mode="out-in" appear>
      <Suspense><component :is="Component" /></Suspense>
    </Transition>
  </RouterView>
</template>

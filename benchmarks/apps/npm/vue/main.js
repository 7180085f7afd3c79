import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";

const router = createRouter({
  history: createWebHistory(),
  routes: [
    { path: "/", component: () => import("./RecipeList.vue") },
    { path: "/shopping", component: () => import("./ShoppingList.vue") },
  ],
});
router.afterEach(({ path }) => navigator.sendBeacon("/api/profile.json", path));

createApp(App).use(router).mount("#root");

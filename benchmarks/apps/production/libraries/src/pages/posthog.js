import posthog from "posthog-js";
import { getBackendUrl } from "../../shared/api.js";
import { registerTool } from "../../shared/register-tool.js";
import { mountStore } from "../store.js";

posthog.init("phc_benchmark", { api_host: getBackendUrl(), defaults: "latest" });

let hasChat = false;
posthog.onFeatureFlags(() => {
  if (hasChat || !posthog.isFeatureEnabled("support-chat")) return;
  hasChat = true;
  registerTool({
    name: "start_chat",
    description: "Start a support chat.",
    execute: () => void posthog.capture("chat_started"),
  });
});

mountStore();

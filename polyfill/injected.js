// What the harness runs before any page script: the polyfill, the probe and the channel to Python.
// biome-ignore-all assist/source/organizeImports: the first import must run before the others.
import { discardedToolNames } from "./harness/replace-standalone.js";
import { installDraft } from "./draft/install.js";
import { BINDING, connect } from "./harness/channel.js";
import { COMMANDS, exposeCommands } from "./harness/commands.js";
import { detectLegacyUse } from "./harness/legacy-use.js";
import { addPlatformReports, exposeInspectorHooks } from "./harness/platform.js";
import { reportNotice, reportOnce } from "./harness/report.js";
import { watcher } from "./harness/watcher.js";
import { install } from "./install.js";
import { installLegacy } from "./legacy.js";
import { installProbe } from "./probe/install.js";
import { trackNativeApi } from "./probe/platform-calls.js";

// Where scripting is disabled, Chromium still runs an init script, but none of its callbacks.
if (!(COMMANDS in globalThis) && !matchMedia("(scripting: none)").matches) {
  // A frame in a separate process has no binding yet; the first command connects it.
  if (BINDING in globalThis) connect(HARNESS_OPTIONS.observer);
  const agent = install(addPlatformReports(watcher));
  reportOnce("engine", { type: "engine", name: agent.engine, late: HARNESS_OPTIONS.late });
  for (const name of discardedToolNames) {
    reportNotice(
      "registration-rejected",
      `${name} was registered before the observer's script ran`,
    );
  }
  if (HARNESS_OPTIONS.legacy) installLegacy(agent);
  else detectLegacyUse();
  if (HARNESS_OPTIONS.draft && agent.engine !== "none") installDraft();
  installProbe();
  if (agent.engine === "native") trackNativeApi();
  exposeInspectorHooks();
  exposeCommands(agent);
}

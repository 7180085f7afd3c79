// Reports what concerns the browser and the API's version, and lets Python pass in what only CDP sees.
import { observeShadowAncestors } from "../dom/observer.js";
import { denyComposition } from "../draft/tool-manager.js";
import { findFormByName, getToolAttribute } from "../forms/tracker.js";
import { parseAllowlist } from "../frames/allow-attribute.js";
import { open } from "./channel.js";
import { defineProperty } from "./natives.js";
import { reportNotice } from "./report.js";
import { describeError } from "./values.js";

/**
 * Completes a watcher with the platform's reports.
 * @param {import("../agent.js").Watcher} watcher
 * @returns {import("../agent.js").PlatformWatcher}
 */
export const addPlatformReports = (watcher) => ({
  ...watcher,

  onUnsupportedBrowser: (reason) => reportNotice("unsupported-browser", reason),

  onInspectionNeeded: () => open("inspection", { type: "inspection-needed" }),

  // A site may register its own forms as script tools, for browsers without declarative forms.
  // Whichever of the two registrations comes second is rejected, and the tool exists either way.
  onRegistrationRejected(name, reason, existing, form) {
    const error = describeError(reason);
    const isSameTool = form
      ? existing?.kind === "script" &&
        existing.description === getToolAttribute(form, "description")
      : existing?.kind !== "script" && findFormByName(name);
    if (!isSameTool || !error.message.startsWith("Duplicate")) {
      return watcher.onRegistrationRejected(name, reason, existing);
    }
    reportNotice(
      "registration-handled",
      `${name} is both a form and a script tool, and the second registration was rejected with ` +
        `${error.name}: ${error.message}`,
    );
  },
});

/** Whether `allow` names a WebMCP feature. A redirect can reach any origin. @param {string} allow */
const delegatesTools = (allow) =>
  !!(parseAllowlist("tools", allow) ?? parseAllowlist("tool-composition", allow));

/** _page/inspector.py calls these. */
export function exposeInspectorHooks() {
  defineProperty(globalThis, "__webmcpHarnessHooks", {
    value: { delegatesTools, denyComposition, observeShadowAncestors },
  });
}

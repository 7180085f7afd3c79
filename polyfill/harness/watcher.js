// Forwards the polyfill's notifications to the channel.
import { completeTask, getCurrentTaskId, startInternalTask } from "../probe/tasks.js";
import { reportLifecycle } from "./calls.js";
import { close, open } from "./channel.js";
import { getOwnPropertyDescriptor, removePrototype } from "./natives.js";
import { reportNotice } from "./report.js";
import { getCallerLocation } from "./stack.js";
import { tools } from "./tools.js";
import { describeError } from "./values.js";

/** Both are stated in docs/limits.md. */
const MAX_TOOLS = 50_000;
const MAX_SCHEMA_LENGTH = 2 ** 20;

let lastHoldId = 0;

/** @param {string} name @param {string | undefined} schema */
function limitSchema(name, schema) {
  if (!schema || schema.length <= MAX_SCHEMA_LENGTH) return schema;
  reportNotice(
    "limit-exceeded",
    `A schema of ${name} is longer than ${MAX_SCHEMA_LENGTH} characters, so it is left out.`,
  );
}

/** @type {import("../agent.js").Watcher} */
export const watcher = {
  onToolAdded(tool) {
    if (tools.size >= MAX_TOOLS) return reportNotice("too-many-tools", `${MAX_TOOLS}`);
    const { name, title, description, kind, annotations } = tool;
    const { id, source } = tools.add(tool, kind === "script" ? getCallerLocation() : undefined);
    if (kind === "script" && getOwnPropertyDescriptor(document, "modelContext")) {
      reportNotice("context-wrapped");
    }
    open(`tool ${id}`, {
      type: "tool-added",
      id,
      name,
      title,
      description,
      kind,
      source,
      inputSchema: limitSchema(name, tool.inputSchema),
      outputSchema: limitSchema(name, tool.outputSchema),
      annotations: annotations && removePrototype({ ...annotations }),
      cause: getCurrentTaskId(),
    });
  },

  onToolRemoved(tool) {
    const id = tools.remove(tool);
    close(`tool ${id}`, { type: "tool-removed", id, name: tool.name, cause: getCurrentTaskId() });
  },

  onRegistrationRejected(name, reason, existing) {
    const error = describeError(reason);
    if (error.name === "AbortError") return;
    if (error.name === "NotAllowedError") return reportNotice("policy-denied");
    const source = getCallerLocation();
    const existingSource = existing && (tools.find(existing)?.source ?? `a ${existing.kind}`);
    reportNotice(
      "registration-rejected",
      `${name || "A tool"}${source ? ` at ${source}` : ""} was rejected with ${error.name}: ` +
        `${error.message}${existingSource ? ` (the name was taken by ${existingSource})` : ""}`,
    );
  },

  onHoldOpened(kind) {
    const id = ++lastHoldId;
    const source = kind === "meta" ? undefined : getCallerLocation();
    open(`hold ${id}`, { type: "hold-opened", id, kind, source });
    return () => close(`hold ${id}`, { type: "hold-closed", id });
  },

  onDeclared: () => open("declared", { type: "declared" }),

  onLifecycleEvent: reportLifecycle,

  onTaskStarted() {
    const task = startInternalTask("polyfill");
    return () => completeTask(task);
  },
};

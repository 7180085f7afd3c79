// IndexedDB and FileReader, which report their results with events.
import { listen, WeakMap } from "../harness/natives.js";
import { completeTask, startTask } from "./tasks.js";
import { addCallHook, addConstructHook, getPrototype } from "./wrap.js";

export function trackStorage() {
  /** @param {EventTarget} target @param {string} label @param {string[]} endEvents */
  const trackUntil = (target, label, endEvents) => {
    const task = startTask("call", { label });
    for (const type of endEvents) {
      // A transaction also receives the events of its requests.
      listen(target, type, (event) => event.target === target && completeTask(task));
    }
  };
  for (const method of ["open", "deleteDatabase"]) {
    addCallHook(getPrototype("IDBFactory"), method, (_self, _args, request) =>
      trackUntil(request, `indexedDB.${method}`, ["success", "error"]),
    );
  }
  addCallHook(getPrototype("IDBDatabase"), "transaction", (_self, _args, transaction) =>
    trackUntil(transaction, "IndexedDB transaction", ["complete", "abort"]),
  );

  /** @type {WeakMap<object, import("./tasks.js").Task>} */
  const reads = new WeakMap();
  addConstructHook("FileReader", (reader) => {
    for (const type of ["load", "error", "abort"]) {
      listen(reader, type, () => completeTask(reads.get(reader)));
    }
  });
  for (const format of ["ArrayBuffer", "BinaryString", "DataURL", "Text"]) {
    addCallHook(getPrototype("FileReader"), `readAs${format}`, (reader) =>
      reads.set(reader, startTask("call", { label: "FileReader" })),
    );
  }
}

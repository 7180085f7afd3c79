// Reports lookups of `navigator.modelContext`, which stays undefined.
import { Proxy, setPrototypeOf } from "./natives.js";
import { reportNotice } from "./report.js";

/** Only lookups that miss `Navigator.prototype` reach this proxy in the prototype chain. */
export function detectLegacyUse() {
  const { get, has } = Reflect;
  const reportLookup = (/** @type {PropertyKey} */ key) => {
    if (key === "modelContext") reportNotice("legacy-api", "navigator.modelContext");
  };
  const proxy = new Proxy(
    {},
    {
      get(target, key, receiver) {
        reportLookup(key);
        return get(target, key, receiver);
      },
      has(target, key) {
        reportLookup(key);
        return has(target, key);
      },
    },
  );
  setPrototypeOf(Navigator.prototype, proxy);
}

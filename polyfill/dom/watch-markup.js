// Routes mutations to the modules for meta tags, forms and frames.
import { isToolForm, onControlMutation, onFormMutation, toolForms } from "../forms/tracker.js";
import { readMeta } from "../stability/holds.js";
import { getCurrentState } from "../state.js";
import { watcher } from "../watcher.js";
import { isForm, startObserver } from "./observer.js";
import { getShadowElements, trackIfInShadowTree } from "./shadow-elements.js";

/** @param {() => void} onBatchEnd */
export function watchMarkup(onBatchEnd) {
  startObserver({
    onElement(element, record, removed) {
      if (isForm(element)) {
        trackIfInShadowTree(element);
        onFormMutation(element, record, removed);
      } else if (element.localName === "iframe") trackIfInShadowTree(element);
      else if (element.localName !== "meta")
        onControlMutation(element, /** @type {MutationRecord} */ (record));
      else
        WATCHED: if (document.contains(element)) {
          readMeta(getCurrentState(), element);
          if (/^origin-trial$/i.test(element.httpEquiv)) watcher.onInspectionNeeded();
        }
    },
    onBatchEnd() {
      for (const element of getShadowElements()) {
        if (isForm(element) && isToolForm(element) !== toolForms.has(element))
          onFormMutation(element);
      }
      onBatchEnd();
    },
  });
}

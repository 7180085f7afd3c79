// A statement labelled WATCHED serves only an embedder. The standalone file is built without them.
/** @import { PlatformWatcher } from "./agent.js" */

/** The embedder's listener for this window. @type {PlatformWatcher} */
export let watcher;

/** @param {PlatformWatcher} embedder */
export function setWatcher(embedder) {
  watcher = embedder;
}

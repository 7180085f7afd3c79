// Reads from streams. A read of a response's body is labelled with that response's URL.
import { apply, WeakMap } from "../harness/natives.js";
import { eventStreamResponses } from "./requests.js";
import { startTask, trackPromise } from "./tasks.js";
import { describeUrl } from "./urls.js";
import { addCallHook, getPrototype, wrapMember } from "./wrap.js";

/**
 * The task kind and label for reads of a response's body. Keyed by the body's stream, and by each
 * stream and reader derived from it.
 * @type {WeakMap<object, {kind: string, label?: string}>}
 */
const sources = new WeakMap();

/** Wraps the stream APIs, so that each pending read is reported as a task. */
export function trackStreams() {
  const streamPrototype = getPrototype("ReadableStream");
  const iterator = /** @type {any} */ (new ReadableStream()).values();

  addCallHook(getPrototype("Response"), "body", recordSource, "get");
  addCallHook(getPrototype("Response"), "clone", (response, _, clone) => {
    if (eventStreamResponses.has(response)) eventStreamResponses.add(clone);
  });
  for (const name of ["getReader", "pipeThrough", "tee", "values", Symbol.asyncIterator]) {
    addCallHook(streamPrototype, name, (stream, _, result) => {
      const source = sources.get(stream);
      if (source)
        for (const derived of name === "tee" ? result : [result]) sources.set(derived, source);
    });
  }

  wrapMember(getPrototype("ReadableStreamDefaultReader"), "read", trackRead);
  wrapMember(getPrototype("ReadableStreamBYOBReader"), "read", trackRead);
  wrapMember(Reflect.getPrototypeOf(iterator) ?? undefined, "next", trackRead);
  wrapMember(streamPrototype, "pipeTo", trackRead);
}

/** @type {import("./wrap.js").CallHook} */
function recordSource(response, _, stream) {
  if (!stream || !response.url) return;
  const kind = eventStreamResponses.has(response) ? "listen" : "body";
  sources.set(stream, { kind, label: describeUrl(response.url).label });
}

/** @type {import("./wrap.js").Trap} */
function trackRead(original, reader, args) {
  const source = sources.get(reader);
  return trackPromise(
    apply(original, reader, args),
    startTask(source?.kind ?? "read", { label: source?.label, owner: reader }),
  );
}

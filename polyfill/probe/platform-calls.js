// Platform calls that return a promise.
import { apply, globals, Promise } from "../harness/natives.js";
import {
  completeTask,
  observePromise,
  startInternalTask,
  startTask,
  trackPromise,
  wrapCallback,
} from "./tasks.js";
import { addCallHook, getPrototype, wrapMember } from "./wrap.js";

/** Method names by interface. Calls that wait for a person, such as a file picker, are left out. */
const METHODS = {
  Blob: "arrayBuffer bytes text",
  Cache: "add addAll delete keys match matchAll put",
  CacheStorage: "delete has keys match open",
  CookieStore: "delete get getAll set",
  CSSStyleSheet: "replace",
  BaseAudioContext: "decodeAudioData",
  Document: "hasStorageAccess",
  FileSystemDirectoryHandle: "getDirectoryHandle getFileHandle removeEntry",
  FileSystemFileHandle: "createWritable getFile",
  FileSystemWritableFileStream: "write",
  FontFace: "load",
  GPU: "requestAdapter",
  GPUAdapter: "requestDevice",
  HTMLImageElement: "decode",
  IDBFactory: "databases",
  LockManager: "query",
  MediaCapabilities: "decodingInfo encodingInfo",
  MediaDevices: "enumerateDevices",
  Navigator: "getBattery",
  NavigatorUAData: "getHighEntropyValues",
  OfflineAudioContext: "startRendering",
  OffscreenCanvas: "convertToBlob",
  Permissions: "query",
  Request: "arrayBuffer blob bytes formData json text",
  RTCPeerConnection: "createAnswer createOffer setLocalDescription setRemoteDescription",
  ServiceWorkerContainer: "getRegistration getRegistrations register",
  ServiceWorkerRegistration: "unregister update",
  StorageManager: "estimate getDirectory persist persisted",
  SubtleCrypto:
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey " +
    "verify wrapKey",
  Worklet: "addModule",
  WritableStream: "close",
};

export function trackPlatformCalls() {
  for (const [name, methods] of Object.entries(METHODS))
    trackMethods(getPrototype(name), name, methods);
  const wasm = "compile compileStreaming instantiate instantiateStreaming";
  trackMethods(globals.WebAssembly, "WebAssembly", wasm);
  trackMethods(globals, "window", "createImageBitmap");

  // Only an iterator leads to the prototype that they share.
  for (const method of ["entries", "keys", "values", Symbol.asyncIterator]) {
    addCallHook(getPrototype("FileSystemDirectoryHandle"), method, trackListings);
  }

  const fonts = Reflect.getPrototypeOf(document.fonts) ?? undefined;
  trackMethods(fonts, "fonts", "load");
  addCallHook(
    fonts,
    "ready",
    (_self, _args, ready) => observePromise(ready, startCallTask("fonts.ready")),
    "get",
  );

  // The promise lasts as long as the lock is held, possibly forever, so only the grant is tracked.
  trackCallback(getPrototype("LockManager"), "locks", "request", "connect");
  trackCallback(getPrototype("HTMLCanvasElement"), "canvas", "toBlob");
  trackCallback(getPrototype("Document"), "document", "startViewTransition");
}

/** Chromium's own WebMCP replies from the browser process. The polyfill reports its task itself. */
export function trackNativeApi() {
  const context = getPrototype("ModelContext");
  trackMethods(context, "modelContext", "executeTool");
  for (const method of ["getTools", "registerTool"]) {
    wrapMember(context, method, (original, self, args) =>
      trackPromise(apply(original, self, args), startInternalTask("polyfill")),
    );
  }
}

let tracksListings = false;

/** @type {import("./wrap.js").CallHook} */
function trackListings(_directory, _args, iterator) {
  if (!tracksListings)
    trackMethods(Reflect.getPrototypeOf(iterator) ?? undefined, "directory", "next");
  tracksListings = true;
}

const startCallTask = (/** @type {string} */ label) => startTask("call", { label });

/** @param {object | undefined} owner @param {string} ownerName @param {string} methods */
function trackMethods(owner, ownerName, methods) {
  for (const method of methods.split(" ")) {
    wrapMember(owner, method, (original, self, args) => {
      const result = apply(original, self, args);
      return result instanceof Promise
        ? trackPromise(result, startCallTask(`${ownerName}.${method}`))
        : result;
    });
  }
}

/** @param {object | undefined} owner @param {string} ownerName @param {string} method */
function trackCallback(owner, ownerName, method, kind = "call") {
  wrapMember(owner, method, (original, self, args) => {
    const index = args.findIndex((arg) => typeof arg === "function");
    if (index < 0) return apply(original, self, args);
    args[index] = wrapCallback(args[index], () => completeTask(task));
    const result = apply(original, self, args);
    const task = startTask(kind, { label: `${ownerName}.${method}` });
    return result;
  });
}

/** The interface between the polyfill and its embedder: `install(watcher)` returns an `Agent`. */

/** One registration. Registering the same name again makes a new record. */
export interface ToolRecord {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** JSON text, as serialised at registration. */
  readonly inputSchema?: string;
  readonly outputSchema?: string;
  readonly annotations?: Readonly<Record<string, boolean>>;
  readonly kind: "script" | "form";
}

export type HoldKind = "scope" | "meta" | "promise" | "observation";

export type LifecycleType =
  | "toolwillexecute"
  | "toolexecuting"
  | "toolactivated"
  | "toolprogress"
  | "toolcomplete"
  | "toolerror"
  | "toolcancel";

export interface LifecycleDetail {
  toolName: string;
  callId: string;
  arguments?: unknown;
  agentInfo?: unknown;
  progress?: number;
  total?: number;
  message?: string;
  result?: unknown;
  error?: unknown;
  duration?: number;
}

/**
 * Receives the events of this window's current document. Each method runs synchronously inside the
 * page's own call where there is one, so the watcher can read the page's stack.
 */
export interface Watcher {
  onToolAdded(tool: ToolRecord): void;
  onToolRemoved(tool: ToolRecord): void;
  /** A script or a form could not register. `holder` is the tool that already has the name. */
  onRegistrationRejected(name: string, error: unknown, holder?: ToolRecord): void;
  /** Returns the function that closes the hold. Holds never expire in the page. */
  onHoldOpened(kind: HoldKind): () => void;
  /** `toolsAreStable()` or `isFinal`. */
  onDeclared(): void;
  /** Once for each event of each call, from any caller, before the page's listeners run. */
  onLifecycleEvent(type: LifecycleType, detail: LifecycleDetail): void;
  /**
   * The polyfill has pending work that may add a tool or run page code. It calls the returned
   * function in the task where that work ends, before any page code of that task.
   */
  onTaskStarted(): () => void;
}

/** A `Watcher` with the reports that concern the browser. */
export interface PlatformWatcher extends Watcher {
  /** `form` is given if the failed registration is a form's. */
  onRegistrationRejected(
    name: string,
    error: unknown,
    holder?: ToolRecord,
    form?: HTMLFormElement,
  ): void;
  /** The browser's WebMCP differs from the supported versions, so tools may be missing. */
  onUnsupportedBrowser(reason: string): void;
  /** The page may have gained an origin-trial token or a closed shadow root, which only CDP sees. */
  onInspectionNeeded(): void;
}

export type Outcome =
  /** `json` is the tool's own value as JSON text, and undefined where it has none. */
  | { status: "completed"; json?: string }
  /** A form was submitted in the default way, so there is no value. */
  | { status: "submitted" }
  | { status: "error"; error: unknown }
  | { status: "vetoed" | "cancelled" };

export interface CallOptions {
  callId: string;
  agentInfo?: unknown;
  /** Called just before the callback runs or the form is filled; false cancels the call. */
  mayStart(): boolean;
  /** A form without `toolautosubmit` is filled and waits for the user. */
  onAwaitingSubmit(form: HTMLFormElement): void;
  /** Called once, after the last lifecycle event, and in the same task. */
  onEnd(outcome: Outcome): void;
}

export interface CallHandle {
  cancel(): void;
  /** Submits a form that is waiting for the user. */
  submit(): void;
}

export interface Agent {
  /** The implementation in use. "none" in an insecure context, where nothing is installed. */
  readonly engine: "polyfill" | "native" | "none";
  /**
   * The current document's own context, even if the page has shadowed `document.modelContext`. On
   * the native engine a blank document has none until its page asks: reading it there can crash
   * Chromium.
   */
  getContext(): EventTarget | undefined;
  /** Synchronously reports pending changes to the meta tag and to forms. */
  refresh(): void;
  /** Fires `toolobservation`. */
  observe(): void;
  /** Refuses the API from now on, for a response header that a page cannot read. */
  deny(): void;
  /** Runs one of this document's tools. A quick script tool ends within the current task. */
  call(tool: ToolRecord, inputJson: string, options: CallOptions): CallHandle;
}

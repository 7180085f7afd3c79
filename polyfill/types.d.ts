/** Types that the polyfill's modules share. */
import type { CallOptions, Outcome, ToolRecord } from "./agent.js";
import type { FailureName } from "./errors.js";

/** The members of a tool that other documents receive. */
export interface ToolDescription extends Omit<ToolRecord, "kind"> {
  /** Identifies the registration within its document. */
  id: number;
  /** Set for a tool from `toolManager`. One without natural-language properties uses clones. */
  draft?: { hints?: object; usesJson: boolean };
  /** Only a `ToolSource` lists it: no agent, watcher or `getTools` does. */
  hidden?: boolean;
}

export interface Tool extends ToolDescription {
  kind: ToolRecord["kind"];
  /** Origins, besides the document's own, that may list and call it. */
  exposedTo: string[];
  /** Aborting it removes the tool. */
  signal?: AbortSignal;
  /** Distinguishes versions of a tool that did not come through our `registerTool`. */
  signature?: string;
  /** The form of a tool in the browser's registry. */
  form?: HTMLFormElement;
  /** The `execute` of a tool from `toolManager`. */
  callback?: CallableFunction;
  /** Runs a call that no listener has vetoed. */
  run(call: Call): void;
}

/** A document that has tools: this one or a peer. */
export interface ToolOwner {
  readonly id: string;
  readonly window: Window;
  readonly origin: string;
  /** A same-origin document's registry, or the tools that a cross-origin one exposes to this one. */
  readonly tools: Map<string, ToolDescription>;
}

/** The registration that a listed `Tool` refers to. */
export interface ToolReference {
  readonly owner: ToolOwner;
  readonly tool: ToolDescription;
}

/** A page's call, as sent to the tool's document. */
export interface CallRequest {
  name: string;
  toolId: number;
  inputJson: string;
  /** Selects the handler. The default is `modelContext`. */
  api?: string;
  /** Replaces `inputJson` for a tool that uses clones. */
  input?: unknown;
}

export interface CallResponse {
  failure?: FailureName;
  /** The result of `executeTool`. */
  text?: string | null;
  /** The result of `Tool.execute`. */
  value?: unknown;
  /** What the tool threw, for `Tool.execute`. */
  rejection?: { message: string; cause: unknown };
}

/** Starts a call, and returns the function that cancels it. */
export type CallHandler = (
  state: DocumentState,
  tool: Tool,
  request: CallRequest,
  respond: (response: CallResponse) => void,
) => () => void;

/** Everything that belongs to one document. A window can outlive its first document. */
export interface DocumentState {
  readonly document: Document;
  /** Undefined until first use. */
  context?: EventTarget;
  readonly tools: Map<string, Tool>;
  /** The `tools` policy. Undefined until a cross-origin ancestor has replied. */
  allowed?: boolean;
  /** Callbacks that wait for that reply. */
  policyWaiters?: (() => void)[];
  deniedByHeader?: boolean;
  /** The draft's `tool-composition` policy: whether agents may see its tools. */
  composable?: boolean;
  compositionDeniedByHeader?: boolean;
  declaredStable?: boolean;
  closeMetaHold?: () => void;
}

/** `text` is the result as `executeTool` gives it. */
export type OnEnd = (outcome: Outcome, text?: string) => void;

export interface Caller extends Partial<Omit<CallOptions, "onEnd">> {
  onEnd?: OnEnd;
  /** Calls the browser's `executeTool` with the item that the page passed. */
  executeNatively?(input: object, signal: AbortSignal): Promise<string | null>;
}

/** One call, as the tool sees it. Once it has ended, its methods do nothing. */
export interface Call {
  readonly inputJson: string;
  readonly caller: Caller;
  /** Aborts when the call is cancelled. */
  readonly signal: AbortSignal;
  ended?: boolean;
  /** Settles the browser's side of a call that started in this document. */
  onEnd?: OnEnd;
  /** Fires `toolexecuting`. False if the call must not continue. */
  begin(): boolean;
  /** `trusted` is the browser's own event, already being dispatched. False if the call has ended. */
  activate(trusted?: Event): boolean;
  reportProgress(report?: { progress?: number; total?: number; message?: string }): void;
  /** Ends the call with what `result` settles to. */
  settle(result: unknown): Promise<void>;
  /** Ends the call of a form that was submitted in the default way. */
  completeSubmission(): void;
  fail(error: unknown): void;
  /** Aborts `signal` ahead of `cancel`, which is then the only possible outcome. */
  abort(): void;
  cancel(trusted?: Event): boolean;
  /** Set while a form waits for the user. */
  submit?: () => void;
}

/** Another document in this tab's frame tree that runs the polyfill. */
export interface Peer extends ToolOwner {
  readonly sameOrigin: boolean;
  /** A child frame to which this document does not delegate the `tools` feature. */
  denied?: boolean;
}

/** The operations that differ between the polyfill's registry and the browser's. */
export interface Engine {
  readonly prototype: EventTarget;
  createContext(state: DocumentState): EventTarget;
  /** Initialises a new document of this window. */
  start(state: DocumentState): void;
  /** Adds listeners to the window, or to the root of a form. Repeated after each mutation batch. */
  addListeners(root: EventTarget): void;
  /** Fires `toolchange`, where the browser does not. */
  onToolChange?(state: DocumentState): void;
  /** Updates the registry for forms whose markup has changed. */
  syncForms(state: DocumentState, forms: HTMLFormElement[]): void;
  /** A form has been removed or moved, or is no longer a tool. */
  dropForm(state: DocumentState, form: HTMLFormElement): void;
}

/** An input, a select or a text area. */
export type Control = HTMLInputElement & Pick<HTMLSelectElement, "options">;

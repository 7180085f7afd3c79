/** The globals that webmcp-polyfill.js provides in a secure context. */

interface ToolAnnotations {
  consequentialHint?: boolean;
  debugging?: boolean;
  readOnlyHint?: boolean;
  untrustedContentHint?: boolean;
}

interface ToolProgress {
  progress?: number;
  total?: number;
  message?: string;
}

interface ToolExecuteOptions {
  /** Aborts when the call is cancelled. */
  signal: AbortSignal;
  /** Fires `toolprogress`. */
  reportProgress(report?: ToolProgress): void;
}

interface ModelContextTool<Input = Record<string, unknown>> {
  /** 1 to 128 ASCII letters, digits, `_`, `-` or `.`. */
  name: string;
  title?: string;
  description: string;
  /** A JSON Schema. Nothing in the page checks the input against it. */
  inputSchema?: object;
  outputSchema?: object;
  annotations?: ToolAnnotations;
  execute(input: Input, options: ToolExecuteOptions): unknown;
}

interface ModelContextRegisterToolOptions {
  /** Aborting it removes the tool. */
  signal?: AbortSignal;
  /** Origins, besides the document's own, that may list and call the tool. */
  exposedTo?: Iterable<string> & object;
  /** Registers, then acts as `toolsAreStable()`. */
  isFinal?: boolean;
}

/** An item of `getTools()`. It refers to one registration, and spreading it gives nothing. */
interface Tool {
  readonly name: string;
  readonly description: string;
  readonly title: string;
  /** Null once the tool's frame has navigated or been removed. */
  readonly source: Window | null;
  readonly origin: string;
  readonly inputSchema: object | null;
  readonly outputSchema: object | null;
  readonly annotations: Required<ToolAnnotations> | null;
}

/** Where the compiler knows `Symbol.dispose`, a scope also works with `using`. */
type ToolUpdate = { end(): void } & (SymbolConstructor extends {
  readonly dispose: infer Key extends symbol;
}
  ? Record<Key, () => void>
  : unknown);

interface ToolLifecycleEvent extends Event {
  readonly toolName: string;
  /** The same on every event of one call. */
  readonly callId: string;
}

interface ToolWillExecuteEvent extends ToolLifecycleEvent {
  readonly arguments: Record<string, unknown>;
  readonly agentInfo: unknown;
  /** Defers the call. A rejection, or `false`, vetoes it, as `preventDefault()` does. */
  waitUntil(consent: unknown): void;
}

interface ToolActivatedEvent extends ToolLifecycleEvent {}

interface ToolCancelEvent extends ToolLifecycleEvent {}

interface ToolObservationEvent extends Event {
  /** Holds the snapshot until the promise settles. */
  waitUntil(promise: unknown): void;
}

interface ToolLifecycleEventMap {
  toolwillexecute: ToolWillExecuteEvent;
  toolexecuting: ToolLifecycleEvent;
  toolactivated: ToolActivatedEvent;
  toolprogress: ToolLifecycleEvent & Readonly<ToolProgress>;
  toolcomplete: ToolLifecycleEvent & { readonly result: unknown; readonly duration: number };
  toolerror: ToolLifecycleEvent & { readonly error: unknown; readonly duration: number };
  toolcancel: ToolCancelEvent;
}

interface ModelContextEventMap extends ToolLifecycleEventMap {
  toolchange: Event;
  toolobservation: ToolObservationEvent;
}

type ModelContextEventHandlers = {
  [Type in keyof ModelContextEventMap as `on${Type}`]:
    | ((this: ModelContext, event: ModelContextEventMap[Type]) => unknown)
    | null;
};

interface ModelContext extends EventTarget, ModelContextEventHandlers {
  registerTool<Input = Record<string, unknown>>(
    tool: ModelContextTool<Input>,
    options?: ModelContextRegisterToolOptions,
  ): Promise<void>;
  getTools(options?: { fromOrigins?: Iterable<string> & object }): Promise<Tool[]>;
  /** Resolves with the result as text, or with null for a form's default submission. */
  executeTool(
    tool: Tool,
    input?: object,
    options?: { signal?: AbortSignal },
  ): Promise<string | null>;

  /** Marks the tools as changing until `end()`. */
  beginToolUpdate(): ToolUpdate;
  /** Ends the hold of `<meta name="tool-stability" content="pending">`. */
  toolsAreStable(): void;
  /** Marks the tools as changing until the promise settles. */
  waitForToolsUntil(promise: unknown): void;

  addEventListener<Type extends keyof ModelContextEventMap>(
    type: Type,
    listener: (this: ModelContext, event: ModelContextEventMap[Type]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void;
  removeEventListener<Type extends keyof ModelContextEventMap>(
    type: Type,
    listener: (this: ModelContext, event: ModelContextEventMap[Type]) => unknown,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...args: Parameters<EventTarget["removeEventListener"]>): void;
}

interface ToolEventClass<Instance> {
  prototype: Instance;
  new (type: string, init?: EventInit & { toolName?: string }): Instance;
}

declare var ModelContext: { prototype: ModelContext } & (abstract new () => ModelContext);
declare var Tool: { prototype: Tool } & (abstract new () => Tool);
declare var ToolActivatedEvent: ToolEventClass<ToolActivatedEvent>;
declare var ToolCancelEvent: ToolEventClass<ToolCancelEvent>;
declare var ToolObservationEvent: abstract new () => ToolObservationEvent;
declare var ToolWillExecuteEvent: abstract new () => ToolWillExecuteEvent;

interface Document {
  readonly modelContext: ModelContext;
}

interface WindowEventMap extends ToolLifecycleEventMap {}

interface SubmitEvent {
  /** Whether the form was filled by a tool call. */
  readonly agentInvoked: boolean;
  /** Gives that call its result. Only after `preventDefault()`. */
  respondWith(response: unknown): void;
}

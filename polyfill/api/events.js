import { defineProperty, Event } from "../builtins.js";
import { createInvalidStateError } from "../errors.js";

/** Returns a new class each time: in Chromium, neither event below inherits from the other. */
const createToolEventClass = () =>
  class extends Event {
    #toolName;

    /** @param {[type: string, init?: EventInit & {toolName?: string}]} args */
    constructor(...args) {
      super(...args);
      const { toolName = "" } = args[1] ?? {};
      this.#toolName = `${toolName}`;
    }

    get toolName() {
      return this.#toolName;
    }

    static {
      // biome-ignore lint/complexity/noThisInStatic: The class has no name.
      defineProperty(this, "length", { value: 1 });
    }
  };

/** @typedef {ReturnType<typeof createToolEventClass>} ToolEventClass */
const globals = /** @type {Record<string, any>} */ (window);

/** @type {ToolEventClass} */
export const ToolActivatedEvent = globals.ToolActivatedEvent ?? createToolEventClass();
/** @type {ToolEventClass} */
export const ToolCancelEvent = globals.ToolCancelEvent ?? createToolEventClass();

/** An event whose listeners can defer the operation that dispatched it. */
const createWaitableEventClass = () =>
  class extends Event {
    #onWait;

    /**
     * @param {string} type
     * @param {EventInit & {onWait?: (promise: unknown) => void}} init
     */
    constructor(type, init = {}) {
      super(type, init);
      this.#onWait = init.onWait;
    }

    /** @param {unknown} promise */
    waitUntil(promise) {
      if (!this.eventPhase) throw createInvalidStateError("The event is not active");
      this.#onWait?.(promise);
    }
  };

export const ToolObservationEvent = createWaitableEventClass();
export const ToolWillExecuteEvent = createWaitableEventClass();

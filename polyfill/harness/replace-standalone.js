// Uninstalls a standalone polyfill that an earlier init script has installed. Other modules capture
// built-ins as they load, so this one must be imported first and must import nothing.
const uninstall = Reflect.get(globalThis, Symbol.for("webmcp-polyfill.uninstall"));

/** The tools that earlier init scripts registered with that polyfill. @type {string[]} */
export const discardedToolNames = (!HARNESS_OPTIONS.late && uninstall?.()) || [];

/** Registers `tool`, and returns the function that unregisters it. */
export function registerTool(tool) {
  const controller = new AbortController();
  document.modelContext?.registerTool(tool, { signal: controller.signal }).catch((error) => {
    if (!controller.signal.aborted) throw error;
  });
  return () => controller.abort();
}

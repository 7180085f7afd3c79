// Sets `lastToolAt` to the epoch time in ms of the latest registration or removal of a tool.
if (globalThis.ModelContext) {
  // Fast-forward shifts Date and performance.now(), but not the start time of a mark.
  const recordChange = () => {
    window.lastToolAt = performance.timeOrigin + new PerformanceMark("").startTime;
  };
  const { registerTool } = ModelContext.prototype;
  ModelContext.prototype.registerTool = function (tool, options) {
    recordChange();
    options?.signal?.addEventListener("abort", recordChange);
    return registerTool.call(this, tool, options);
  };
}

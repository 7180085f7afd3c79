"""The memory of `serve` during a long session on a busy page."""

import asyncio
from collections.abc import Iterator
from statistics import median
from time import monotonic

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.environment import COMMAND, serve_in_subprocess
from benchmarks.measurements import MEMORY_GROWTH_TARGET, Measurement, measure_memory_mb
from benchmarks.options import Options
from webmcp_fixtures.server import Reply, Request

_SAMPLE_INTERVAL_SECONDS = 1
_PERIOD_COUNT = 5
_PAGE = """<!doctype html><title>Dashboard</title><body><output></output><script>
const register = (name, signal) => document.modelContext.registerTool(
  {name, description: `Returns the counter of ${name}.`, execute: () => count}, {signal});
const replaceElement = (tag, src) => {
  document.querySelector(`body > ${tag}[src]`)?.remove();
  document.body.append(Object.assign(document.createElement(tag), {src}));
};
let count = 0;
let controller;
register("get_count");
setInterval(async () => {
  const response = await fetch(`/data?count=${++count}`);
  document.querySelector("output").textContent = await response.text();
}, 50);
setInterval(() => replaceElement("script", `/script?count=${count}`), 250);
setInterval(() => replaceElement("iframe", `/frame?count=${count}`), 2000);
setInterval(() => {
  controller?.abort();
  controller = new AbortController();
  register(`item_${count}`, controller.signal);
}, 10_000);
(function draw() { requestAnimationFrame(draw); })();
</script>"""


def serve_busy_page(request: Request) -> Reply:
    """A page that polls, animates, and replaces a script, a frame and a tool without end."""
    if request.path == "/script":
        return Reply(f"setTimeout(() => {{}}, 100); // {'x' * 20_000}", "text/javascript")
    return Reply(_PAGE if request.path == "/" else "ok")


def run_benchmark(options: Options) -> Iterator[Measurement]:
    minutes = options.minutes or (0.25 if options.quick else 20)
    with serve_in_subprocess(serve_busy_page) as server:
        samples = asyncio.run(_sample_memory(server.get_url(), minutes * 60))
    for component in samples[0]:
        periods: list[list[float]] = [[] for _ in range(min(_PERIOD_COUNT, len(samples)))]
        for index, sample in enumerate(samples):
            periods[index * len(periods) // len(samples)].append(sample[component])
        yield Measurement(
            f"Memory of `serve` over {minutes:g} minutes on a busy page: {component}",
            ", ".join(f"{median(period):.0f}" for period in periods) + " MB in equal periods",
            f"in the last period, {MEMORY_GROWTH_TARGET}",
        )


async def _sample_memory(url: str, duration_seconds: float) -> list[dict[str, float]]:
    """Call a tool and list the tools between samples, as an agent would."""
    arguments = [*COMMAND[1:], "serve", url, "--no-sandbox", "--timeout=5000"]
    async with Client(StdioServerParameters(command=COMMAND[0], args=arguments)) as client:
        [process] = (child for child in psutil.Process().children() if url in child.cmdline())
        samples, deadline = [], monotonic() + duration_seconds
        while monotonic() < deadline:
            await client.list_tools()
            if (await client.call_tool("get_count")).is_error:
                raise RuntimeError("The call to get_count failed.")
            samples.append(measure_memory_mb(process))
            await asyncio.sleep(_SAMPLE_INTERVAL_SECONDS)
    return samples

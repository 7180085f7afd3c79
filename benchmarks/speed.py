"""The overhead of the harness through each interface, against Playwright alone."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from mcp import Client, StdioServerParameters
from playwright.async_api import async_playwright

from benchmarks.environment import (
    COMMAND,
    BenchmarkEnvironment,
    open_environment,
    run_timed,
    serve_echo_page,
    serve_in_subprocess,
)
from benchmarks.measurements import Measurement, compare_durations, measure_interleaved
from benchmarks.options import Options
from webmcp_harness import launch_options
from webmcp_harness.async_api import Observer

_INPUT = {"text": "hello"}
_BATCH_SIZES = (50, 1)
"""In batches of 1, each call must wake idle processes, which adds the same cost to both sides."""
_CALL_TOOL = "`page.webmcp.call_tool`"


def run_benchmark(options: Options) -> Iterator[Measurement]:
    call_count = 20 if options.quick else 1000
    with serve_in_subprocess(serve_echo_page) as server:
        yield from _measure_sync_api(server.get_url(), call_count)
        measurements, browser_path = asyncio.run(_measure_async_api(server.get_url(), call_count))
        yield from measurements
        yield from _measure_command(server.get_url(), browser_path, 2 if options.quick else 25)


def measure_sync_calls(
    environment: BenchmarkEnvironment, url: str, call_count: int
) -> Iterator[Measurement]:
    with environment.open_observer() as observer, environment.open_native_page() as page:
        observer.goto(url)
        observer.call("echo0", _INPUT).raise_for_status()
        page.goto(url)
        for batch_size in _BATCH_SIZES:
            harness_ms, playwright_ms = measure_interleaved(
                call_count,
                lambda: observer.call("echo0", _INPUT, settle=False),
                lambda: page.webmcp.call_tool("echo0", _INPUT),
                batch_size=batch_size,
            )
            workload = f"`call(settle=False)`, sync, in batches of {batch_size}"
            yield compare_durations(workload, harness_ms, playwright_ms, 0.5, _CALL_TOOL)


def _measure_sync_api(url: str, call_count: int) -> Iterator[Measurement]:
    with (
        open_environment() as environment,
        environment.open_observer() as observer,
        environment.open_native_page() as page,
    ):
        observer.goto(url)
        observer.call("echo0", _INPUT).raise_for_status()
        [call_ms] = measure_interleaved(call_count, lambda: observer.call("echo0", _INPUT))
        yield Measurement("A call that starts no task, with its wait", f"{call_ms:.1f} ms", "30 ms")

        observer.goto(f"{url}?tools=1000")
        page.goto(f"{url}?tools=1000")
        harness_ms, playwright_ms = measure_interleaved(
            call_count // 20, observer.snapshot, page.webmcp.tools
        )
        workload = "A snapshot of 1,000 tools on a stable page"
        yield compare_durations(workload, harness_ms, playwright_ms, 0.5, "`page.webmcp.tools()`")


async def _measure_async_api(url: str, call_count: int) -> tuple[list[Measurement], str]:
    """Return the measurements and the path of the browser's executable."""
    server_parameters = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "serve", url, "--no-sandbox"]
    )
    async with async_playwright() as playwright, Client(server_parameters) as client:
        polyfill_options = launch_options(playwright, sandbox=False)
        native_options = launch_options(playwright, engine="native", sandbox=False)
        observer = await Observer.attach(
            await (await playwright.chromium.launch(**polyfill_options)).new_page()
        )
        page = await (await playwright.chromium.launch(**native_options)).new_page()
        await asyncio.gather(observer.goto(url), page.goto(url), client.list_tools())
        measurements = []
        for batch_size in _BATCH_SIZES:
            harness_ms, playwright_ms = await _measure_interleaved_async(
                call_count,
                lambda: observer.call("echo0", _INPUT, settle=False),
                lambda: page.webmcp.call_tool("echo0", _INPUT),
                batch_size=batch_size,
            )
            workload = f"`call(settle=False)`, async, in batches of {batch_size}"
            measurements.append(
                compare_durations(workload, harness_ms, playwright_ms, 0.5, _CALL_TOOL)
            )
        mcp_ms, direct_ms = await _measure_interleaved_async(
            call_count,
            lambda: client.call_tool("echo0", _INPUT),
            lambda: observer.call("echo0", _INPUT),
        )
    measurements.append(
        Measurement(
            "A call through `serve`, from the SDK's client",
            f"{mcp_ms - direct_ms:.1f} ms more: {mcp_ms:.1f} ms against {direct_ms:.1f} ms",
            "at most 5 ms over the same call from Python",
        )
    )
    return measurements, polyfill_options["executable_path"]


async def _measure_interleaved_async(
    count: int, *functions: Callable[[], Awaitable[object]], batch_size: int = 1
) -> list[float]:
    samples: list[list[float]] = [[] for _ in functions]
    for _ in range(0, count, batch_size):
        for function, durations in zip(functions, samples, strict=True):
            for _ in range(batch_size):
                start_time = perf_counter()
                await function()
                durations.append((perf_counter() - start_time) * 1000)
    return list(map(median, samples))


def _measure_command(url: str, browser_path: str, run_count: int) -> Iterator[Measurement]:
    baseline_script = Path(__file__).with_name("baseline_load.py")
    command_ms, baseline_ms, help_ms = measure_interleaved(
        run_count,
        lambda: run_timed(*COMMAND, url, "--json", "--no-sandbox"),
        lambda: run_timed(sys.executable, baseline_script, browser_path, url),
        lambda: run_timed(*COMMAND, "--help"),
    )
    workload = "`webmcp-observe URL --json`, whole process"
    baseline_name = "a script that only waits for `load`"
    yield compare_durations(workload, command_ms, baseline_ms, 1.2, baseline_name)
    yield Measurement("`webmcp-observe --help`", f"{help_ms:.0f} ms")

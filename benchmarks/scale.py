"""Scaling with page and result size, memory over a long session, and determinism."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice

import psutil

from benchmarks.environment import (
    SAMPLE_PATHS,
    BenchmarkEnvironment,
    open_environment,
    serve_echo_page,
    serve_in_subprocess,
)
from benchmarks.measurements import (
    MEMORY_GROWTH_TARGET,
    Measurement,
    measure_interleaved,
    measure_memory_mb,
)
from benchmarks.options import Options
from webmcp_fixtures import samples
from webmcp_harness.sync_api import Observer

_CALLS_PER_NAVIGATION = 20


def run_benchmark(options: Options) -> Iterator[Measurement]:
    quick = options.quick
    with (
        serve_in_subprocess(serve_echo_page) as echo_server,
        serve_in_subprocess(samples.app) as sample_server,
        open_environment() as environment,
    ):
        with environment.open_observer() as observer:
            yield from _measure_scaling(observer, echo_server.get_url(), 1 if quick else 5)
        with environment.open_observer() as observer:
            yield from _measure_memory(observer, echo_server.get_url(), 10 if quick else 500)
        urls = [sample_server.get_url(path) for path in SAMPLE_PATHS]
        yield _measure_determinism(environment, urls, 8 if quick else 1000)


def _measure_scaling(observer: Observer, url: str, run_count: int) -> Iterator[Measurement]:
    def measure_sizes(
        workload: str, sizes: tuple[int, int, int], function: Callable[[int], object]
    ) -> Measurement:
        durations = [measure_interleaved(run_count, partial(function, size))[0] for size in sizes]
        return Measurement(
            workload.format("{:,}, {:,} and {:,}".format(*sizes)),
            "{:,.0f}, {:,.0f} and {:,.0f} ms".format(*durations),
            "linear",
        )

    def load_tools(tool_count: int) -> None:
        assert len(observer.goto(f"{url}?tools={tool_count}").tools) == tool_count

    def load_frames(frame_count: int) -> None:
        assert len(observer.goto(f"{url}?frames={frame_count}").tools) == frame_count + 1

    def call_echo(kilobytes: int) -> None:
        result = observer.call("echo0", {"text": "0123456789", "times": kilobytes * 100})
        assert len(result.value["text"]) == kilobytes * 1000

    yield measure_sizes("`goto` with {} tools", (100, 1000, 10_000), load_tools)
    yield measure_sizes("`goto` with {} frames", (2, 10, 50), load_frames)
    observer.goto(url)
    yield measure_sizes("A result of {} kB", (100, 1000, 10_000), call_echo)


def _measure_memory(observer: Observer, url: str, navigation_count: int) -> Iterator[Measurement]:
    memory_samples = []
    for number in range(1, navigation_count + 1):
        observer.goto(f"{url}?tools=10&visit={number}")
        for _ in range(_CALLS_PER_NAVIGATION):
            observer.call("echo0", {"text": "hello"}).raise_for_status()
        if number in (navigation_count * 2 // 5, navigation_count):
            gc.collect()
            memory_samples.append(measure_memory_mb(psutil.Process()))
    early_mb, late_mb = memory_samples
    for component in early_mb:
        yield Measurement(
            f"Memory of one observer over {navigation_count * _CALLS_PER_NAVIGATION:,} calls and "
            f"{navigation_count} navigations: {component}",
            f"{early_mb[component]:.0f} MB at 40% of the run, "
            f"{late_mb[component]:.0f} MB at the end",
            MEMORY_GROWTH_TARGET,
        )


def _measure_determinism(
    environment: BenchmarkEnvironment, urls: list[str], load_count: int
) -> Measurement:
    tool_lists = set()
    for url in islice(cycle(urls), load_count):
        with environment.open_observer() as observer:
            tool_lists.add((url, *(tool.name for tool in observer.goto(url).tools)))
    return Measurement(
        f"{load_count:,} observations of {len(urls)} sample sites",
        f"{len(tool_lists)} different lists",
        "one for each site",
    )

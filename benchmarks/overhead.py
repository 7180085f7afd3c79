"""The cost of observing, against Playwright alone in the same run."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.apps import FRAMEWORK_APPS
from benchmarks.check import write_url_file
from benchmarks.environment import (
    COMMAND,
    BenchmarkEnvironment,
    open_environment,
    run_timed,
    serve_echo_page,
    serve_in_subprocess,
)
from benchmarks.frameworks import measure_overhead
from benchmarks.measurements import Measurement, compare_durations, measure_interleaved
from benchmarks.options import Options
from benchmarks.speed import measure_sync_calls
from webmcp_fixtures import samples

_FRAME_COUNT = 30
_JOB_COUNT = 8


def run_benchmark(options: Options) -> Iterator[Measurement]:
    with serve_in_subprocess(serve_echo_page) as server, open_environment() as environment:
        yield _measure_frames(environment, server.get_url(), options.get_count(quick=2, full=20))
        yield from measure_sync_calls(environment, server.get_url(), 100 if options.quick else 1000)
        # The last app is the largest.
        for app in options.select_apps(FRAMEWORK_APPS[-1:]):
            yield from measure_overhead(environment, app, options.get_count(quick=1, full=15))
    yield _measure_check(*((12, 1) if options.quick else (100, 3)))


def _measure_frames(environment: BenchmarkEnvironment, url: str, load_count: int) -> Measurement:
    url = f"{url}?frames={_FRAME_COUNT}"
    with environment.open_observer() as observer, environment.open_native_page() as page:

        def list_with_harness() -> None:
            assert len(observer.goto(url).tools) == _FRAME_COUNT + 1

        def list_with_playwright() -> None:
            page.goto(url)
            page.webmcp.tools()

        harness_ms, playwright_ms = measure_interleaved(
            load_count, list_with_harness, list_with_playwright
        )
    workload = f"`goto` of a page with {_FRAME_COUNT} frames"
    baseline_name = "`page.goto` and `page.webmcp.tools()`"
    return compare_durations(workload, harness_ms, playwright_ms, 1.25, baseline_name)


def _measure_check(url_count: int, run_count: int) -> Measurement:
    baseline_script = Path(__file__).with_name("baseline_check.py")
    with serve_in_subprocess(samples.app) as server, TemporaryDirectory() as directory:
        url_file = write_url_file(server, Path(directory), url_count)
        arguments = "--no-sandbox", "--urls", url_file, f"--jobs={_JOB_COUNT}"
        check_ms, baseline_ms = measure_interleaved(
            run_count,
            lambda: run_timed(*COMMAND, "check", *arguments),
            lambda: run_timed(sys.executable, baseline_script, url_file, _JOB_COUNT, "load"),
        )
    workload = f"`check` on {url_count} URLs, {_JOB_COUNT} at once, whole process"
    baseline_name = "a script that only waits for `load`"
    return compare_durations(workload, check_ms, baseline_ms, 1.1, baseline_name)

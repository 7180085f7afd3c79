"""React, Vue, Angular and JupyterLite: loads and route changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from playwright.sync_api import Page

from benchmarks.apps import FRAMEWORK_APPS, App, RouteChange, StaticApp
from benchmarks.environment import BenchmarkEnvironment, open_environment
from benchmarks.measurements import Measurement, compare_durations
from benchmarks.observations import (
    AUTO_STRATEGIES,
    STRATEGY_LABELS,
    TRACK_TOOL_CHANGES,
    Observation,
    Strategy,
    format_delay_ratio,
    format_observations,
    open_client,
)
from benchmarks.options import Options
from webmcp_harness._page.injection import ScriptOptions, build_script

Results = defaultdict[Strategy, list[Observation]]

_CONDITIONS = {"unthrottled": (0, 1), "100 ms latency": (100, 1), "CPU 4 times slower": (0, 4)}
"""The latency in ms and the CPU slowdown factor of each condition."""


def run_benchmark(options: Options) -> Iterator[Measurement]:
    apps, load_count = options.select_apps(FRAMEWORK_APPS), options.get_count(quick=1, full=5)
    if not apps:
        return
    combined_results: Results = defaultdict(list)
    with open_environment() as environment:
        for app in apps:
            for condition, (latency_ms, cpu_slowdown) in _CONDITIONS.items():
                results = _observe_loads(environment, app, latency_ms, cpu_slowdown, load_count)
                yield Measurement(
                    f"{app.name}, {condition}",
                    "; ".join(
                        f"{STRATEGY_LABELS[strategy]} {format_observations(observations)}"
                        for strategy, observations in results.items()
                    ),
                    "complete, and no later than `networkidle`",
                )
                for strategy, observations in results.items():
                    combined_results[strategy] += observations
        for strategy in AUTO_STRATEGIES:
            yield Measurement(
                f"All loads, {STRATEGY_LABELS[strategy]}",
                format_delay_ratio(combined_results[strategy], combined_results["networkidle"]),
                "at most 0.1 times",
            )
        for app in apps:
            if app.route_change:
                yield _measure_route_change(environment, app, app.route_change, load_count * 2)


def _observe_loads(
    environment: BenchmarkEnvironment,
    app: StaticApp,
    latency_ms: float,
    cpu_slowdown: float,
    load_count: int,
) -> Results:
    results: Results = defaultdict(list)
    strategies: Sequence[Strategy] = [*STRATEGY_LABELS] * load_count
    with app.serve(latency_ms) as url:
        for strategy in strategies:
            with open_client(environment, strategy, 30_000 * cpu_slowdown) as client:
                client.page.add_init_script(TRACK_TOOL_CHANGES)
                if cpu_slowdown > 1:
                    session = client.page.context.new_cdp_session(client.page)
                    session.send("Emulation.setCPUThrottlingRate", {"rate": cpu_slowdown})
                results[strategy].append(client.observe_load(url, app.expected_tools))
    return results


def _measure_route_change(
    environment: BenchmarkEnvironment, app: App, route_change: RouteChange, call_count: int
) -> Measurement:
    observations = []
    with app.serve() as url:
        for _ in range(call_count):
            with open_client(environment, "real time") as client:
                client.page.add_init_script(TRACK_TOOL_CHANGES)
                client.observe_load(url, app.expected_tools)
                observations.append(client.observe_route_change(route_change))
    workload = f"{app.name}: a call that changes the route"
    return Measurement(workload, format_observations(observations), "complete")


def measure_overhead(
    environment: BenchmarkEnvironment, app: App, load_count: int
) -> Iterator[Measurement]:
    def get_last_tool_time(page: Page) -> float:
        page.wait_for_function("window.lastToolAt", polling=500)
        page.wait_for_timeout(500)
        return float(page.evaluate("lastToolAt - performance.timeOrigin"))

    observed_times, injected_times, native_times = [], [], []
    with app.serve() as url:
        for _ in range(load_count):
            with environment.open_observer() as observer:
                observer.page.add_init_script(TRACK_TOOL_CHANGES)
                observer.goto(url)
                observed_times.append(get_last_tool_time(observer.page))
            with environment.polyfill_browser.new_page() as page:
                page.add_init_script(build_script(ScriptOptions()))
                page.add_init_script(TRACK_TOOL_CHANGES)
                page.goto(url)
                injected_times.append(get_last_tool_time(page))
            with environment.open_native_page() as page:
                page.add_init_script(TRACK_TOOL_CHANGES)
                page.goto(url)
                native_times.append(get_last_tool_time(page))
    variants = {"with polyfill and probe alone": injected_times, "while observed": observed_times}
    for variant, times in variants.items():
        yield compare_durations(
            f"{app.name}: time to its last tool, {variant}",
            median(times),
            median(native_times),
            1.1,
            "that on Chromium's native WebMCP",
        )

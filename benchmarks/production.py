"""Apps on Next, SvelteKit and common SDKs: `auto` against Playwright's `networkidle`."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Literal
from urllib.parse import urlsplit

from benchmarks.apps import PRODUCTION_APPS, App
from benchmarks.environment import LOOPBACK_HOSTS, BenchmarkEnvironment, open_environment
from benchmarks.measurements import Measurement
from benchmarks.observations import (
    STRATEGY_LABELS,
    TRACK_TOOL_CHANGES,
    Observation,
    Strategy,
    format_delay_ratio,
    format_observations,
    open_client,
)
from benchmarks.options import Options

Phase = Literal["first load", "route change", "second load"]
Results = defaultdict[tuple[Phase, Strategy], list[Observation]]

_STRATEGIES: tuple[Strategy, ...] = ("fast-forward", "real time", "networkidle")
_ROWS: dict[tuple[Phase, Strategy], str] = {
    ("first load", "networkidle"): "",
    ("first load", "fast-forward"): "all complete; each app sooner; at most 0.2 times",
    ("first load", "real time"): "all complete; at most 1 times",
    ("second load", "networkidle"): "",
    ("second load", "real time"): "all complete; at most 0.1 times",
    ("route change", "networkidle"): "",
    ("route change", "real time"): "all complete; at most 0.1 times the delay of a first load",
}
"""The rows of each app's report, with their targets over all apps."""


def run_benchmark(options: Options) -> Iterator[Measurement]:
    apps = options.select_apps(PRODUCTION_APPS)
    combined_results: Results = defaultdict(list)
    for app in apps:
        results: Results = defaultdict(list)
        with app.serve() as url, open_environment() as environment:
            _verify_app(environment, app, url)
            for strategy in _STRATEGIES * options.get_count(quick=1, full=10):
                for phase, observation in _observe_phases(environment, strategy, app, url):
                    results[phase, strategy].append(observation)
                    combined_results[phase, strategy].append(observation)
        yield from (row._replace(target="") for row in _format_results(app.name, results))
    if len(apps) > 1:
        yield from _format_results(f"All {len(apps)} apps", combined_results)


def _verify_app(environment: BenchmarkEnvironment, app: App, url: str) -> None:
    """Raise unless `app` reaches its expected tools with no error and only loopback requests."""
    request_urls: list[str] = []
    errors: list[str] = []
    with open_client(environment, "load") as client:
        client.page.context.on("request", lambda request: request_urls.append(request.url))
        client.page.on("websocket", lambda socket: request_urls.append(socket.url))
        client.page.on("pageerror", lambda error: errors.append(error.message))
        client.page.goto(url)
        client.wait_for_tools(app.expected_tools)
        if app.route_change:
            client.page.webmcp.call_tool(app.route_change.tool_name, {})
            client.wait_for_tools(app.route_change.expected_tools)
    for request_url in request_urls:
        if urlsplit(request_url).hostname not in (None, *LOOPBACK_HOSTS):
            errors.append(f"{request_url} is not a loopback URL")
    if errors:
        raise RuntimeError(f"The app {app.name} is broken: {errors}")


def _observe_phases(
    environment: BenchmarkEnvironment, strategy: Strategy, app: App, url: str
) -> Iterator[tuple[Phase, Observation]]:
    """Load `app`, change its route and load it again, all in one new browser context."""
    with open_client(environment, strategy) as client:
        client.page.add_init_script(TRACK_TOOL_CHANGES)
        yield "first load", client.observe_load(url, app.expected_tools)
        if strategy == "fast-forward":
            return
        # An early return must not make the next phase fail too.
        client.wait_for_tools(app.expected_tools)
        if app.route_change:
            yield "route change", client.observe_route_change(app.route_change)
            client.wait_for_tools(app.route_change.expected_tools)
        yield "second load", client.observe_load(url, app.expected_tools)


def _format_results(subject: str, results: Results) -> Iterator[Measurement]:
    for (phase, strategy), target in _ROWS.items():
        observations = results[phase, strategy]
        if strategy == "networkidle":
            text = format_observations(observations)
        else:
            # `networkidle` does not wait after an action, so it has no delay to compare with there.
            baseline_phase = "first load" if phase == "route change" else phase
            text = format_delay_ratio(observations, results[baseline_phase, "networkidle"])
        duration_ms = median(observation.duration_ms for observation in observations)
        yield Measurement(
            f"{subject}, {phase}, {STRATEGY_LABELS[strategy]}",
            f"{text}; median duration {duration_ms:,.0f} ms",
            target,
        )

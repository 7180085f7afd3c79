"""Generated pages that do not declare stability. Each run draws a new seed, unless given one."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.environment import BenchmarkEnvironment, map_concurrently, serve_in_subprocess
from benchmarks.measurements import Measurement
from benchmarks.observations import (
    AUTO_STRATEGIES,
    STRATEGY_LABELS,
    Observation,
    Strategy,
    format_delay_ratio,
    format_observations,
    open_client,
)
from benchmarks.options import Options
from webmcp_fixtures import generated
from webmcp_fixtures.generated import GeneratedPage

_TIMEOUT_MARGIN_MS = 4000
"""Playwright's waits time out this long after a page's last step, since some never end."""


def run_benchmark(options: Options) -> Iterator[Measurement]:
    seed = secrets.randbelow(10**6) if options.seed is None else options.seed
    page_count = options.get_count(quick=5, full=200)
    variants: list[tuple[bool, Sequence[Strategy]]] = [
        (False, ("real time", "load", "networkidle")),
        (True, ("fast-forward", "networkidle")),
    ]
    with serve_in_subprocess(generated.app) as server:
        for wide, strategies in variants:
            pages = generated.generate(seed, page_count, wide=wide)
            observe_page = partial(_observe_page, server.get_url(""), strategies)
            rows = map_concurrently(observe_page, pages, options.job_count)
            results = dict(zip(strategies, zip(*rows, strict=True), strict=True))
            auto, *baselines = strategies
            yield Measurement(
                f"{STRATEGY_LABELS[auto]} on {page_count} {'wide' if wide else 'standard'} pages, "
                f"seed {seed}, {options.job_count} at once",
                format_delay_ratio(results[auto], results["networkidle"]),
                "at least 99% complete" + ("" if wide else ", no timeouts, at most 0.1 times"),
            )
            for strategy in baselines:
                workload = f"{STRATEGY_LABELS[strategy]} on the same pages"
                yield Measurement(workload, format_observations(results[strategy]))


def _observe_page(
    origin: str,
    strategies: Sequence[Strategy],
    environment: BenchmarkEnvironment,
    page: GeneratedPage,
) -> list[Observation]:
    observations = []
    for strategy in strategies:
        is_auto = strategy in AUTO_STRATEGIES
        timeout_ms = 30_000 if is_auto else page.total_step_ms + _TIMEOUT_MARGIN_MS
        with open_client(environment, strategy, timeout_ms) as client:
            observation = client.observe_load(origin + page.path, page.tools)
        if is_auto and (observation.delay_ms is None or observation.timed_out):
            problem = "Timed out" if observation.timed_out else "Incomplete"
            print(f"{problem}: {page.path}", *page.variants, file=sys.stderr)
        observations.append(observation)
    return observations

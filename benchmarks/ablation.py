"""What each rule of `auto` contributes: replays cached traces with one rule disabled at a time.

Traces are recorded once, in real time. Record them again with `--record` after a change to the
probe's events or to a page.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import pattern_pages
from benchmarks.apps import PRODUCTION_APPS
from benchmarks.cache import CACHE_DIRECTORY
from benchmarks.environment import (
    BenchmarkEnvironment,
    map_concurrently,
    open_environment,
    serve_in_subprocess,
)
from benchmarks.measurements import Measurement
from benchmarks.options import Options
from webmcp_fixtures import generated
from webmcp_fixtures.server import App
from webmcp_harness import lab
from webmcp_harness._heuristics import auto

_TRACE_DIRECTORY = CACHE_DIRECTORY / "traces"
_APP_WATCH_MS = 5000
_GENERATED_WATCH_MS = 10_000
"""Longer than the timers along any chain of a generated page."""
_RECORDING_TIMEOUT_MS = 45_000


class _Recording(NamedTuple):
    file: Path
    path: str
    watch_ms: float
    tool_names: Sequence[str] = ()
    """The tools to call after each load."""
    load_count: int = 1
    """The number of loads in one browser context."""


def run_benchmark(options: Options) -> Iterator[Measurement]:
    app_files, generated_files = _record_apps(options), _record_generated_pages(options)
    pattern_files = _record_pattern_pages(options)
    rule_names = auto.RULE_NAMES
    heuristics = ["auto", *(f"auto:disable={name}" for name in rule_names)]
    comparison = lab.compare(
        map(lab.Trace.load, app_files + generated_files + pattern_files), heuristics
    )
    if errors := [f"{score.name}: {score.error}" for score in comparison.heuristics if score.error]:
        raise RuntimeError(f"A heuristic raised an exception during replay: {errors}")

    scored_runs = [run for run in comparison.runs if not run.unscored]
    baseline, *ablations = zip(*(run.outcomes for run in scored_runs), strict=True)
    delays = [outcome.delay_ms for outcome in baseline if outcome.delay_ms is not None]
    yield Measurement(
        f"`auto` on {len(app_files)} apps, {len(generated_files)} generated pages and "
        f"{len(pattern_files)} pattern pages "
        f"({len(comparison.runs) - len(scored_runs)} waits not scored)",
        f"{len(delays)}/{len(baseline)} waits complete, {_count_timeouts(baseline)} timed out, "
        f"mean delay {mean(delays):,.0f} ms",
    )
    for name, outcomes in zip(rule_names, ablations, strict=True):
        target = "costs completeness or delay"
        yield Measurement(f"Without `{name}`", _format_difference(baseline, outcomes), target)


def _format_difference(baseline: Sequence[lab.Outcome], outcomes: Sequence[lab.Outcome]) -> str:
    """The mean delay covers the waits that are complete both with and without the rule."""
    pairs = list(zip(baseline, outcomes, strict=True))
    early_change, unfinished_change = (
        sum((after.status == status) - (before.status == status) for before, after in pairs)
        for status in ("early", "unfinished")
    )
    timeout_change = _count_timeouts(outcomes) - _count_timeouts(baseline)
    delay_changes = [
        after.delay_ms - before.delay_ms
        for before, after in pairs
        if before.delay_ms is not None and after.delay_ms is not None
    ]
    changed_count = sum(before.ready_ms != after.ready_ms for before, after in pairs)
    parts = [
        f"{early_change:+} early",
        f"{unfinished_change:+} unfinished",
        f"{timeout_change:+} timeouts",
    ]
    if delay_changes:
        parts.append(f"mean delay {mean(delay_changes):+,.1f} ms")
    return f"{', '.join(parts)}; changes {changed_count} waits"


def _count_timeouts(outcomes: Sequence[lab.Outcome]) -> int:
    return sum(outcome.verdict == "timeout" for outcome in outcomes)


def _record_apps(options: Options) -> list[Path]:
    files = []
    for app in options.select_apps(PRODUCTION_APPS):
        file = _TRACE_DIRECTORY / f"{app.name}.jsonl"
        files.append(file)
        if options.record or not file.exists():
            tool_names = [app.route_change.tool_name] if app.route_change else []
            recording = _Recording(file, "", _APP_WATCH_MS, tool_names, load_count=2)
            with app.serve() as url, open_environment() as environment:
                _record_trace(url, environment, recording)
    return files


def _record_generated_pages(options: Options) -> list[Path]:
    seed, page_count = options.seed or 0, options.get_count(quick=3, full=60)
    recordings = [
        _Recording(
            _TRACE_DIRECTORY / f"{page.path.strip('/').replace('/', '-')}.jsonl",
            page.path,
            _GENERATED_WATCH_MS,
        )
        for wide in (False, True)
        for page in generated.generate(seed, page_count, wide=wide)
    ]
    _record_missing(generated.app, recordings, options)
    return [recording.file for recording in recordings]


def _record_pattern_pages(options: Options) -> list[Path]:
    recordings = [
        _Recording(_TRACE_DIRECTORY / f"{name}.jsonl", f"/{name}", _GENERATED_WATCH_MS)
        for name in pattern_pages.SCRIPTS
    ]
    _record_missing(pattern_pages.serve_pattern_page, recordings, options)
    return [recording.file for recording in recordings]


def _record_missing(app: App, recordings: Sequence[_Recording], options: Options) -> None:
    missing = [item for item in recordings if options.record or not item.file.exists()]
    with serve_in_subprocess(app) as server:
        map_concurrently(partial(_record_trace, server.get_url("")), missing, options.job_count)


def _record_trace(base_url: str, environment: BenchmarkEnvironment, recording: _Recording) -> None:
    with environment.open_observer(
        record=True, timeout=_RECORDING_TIMEOUT_MS, ignore_urls=[pattern_pages.IGNORED_URL]
    ) as observer:
        calls: list[tuple[str, object]] = [(name, {}) for name in recording.tool_names]
        for _ in range(recording.load_count):
            trace = lab.record(
                observer,
                base_url + recording.path,
                calls=calls,
                watch=recording.watch_ms,
                heuristics=["auto"],
            )
    _TRACE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    trace.save(recording.file)

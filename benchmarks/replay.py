"""The accuracy of a replay: every built-in heuristic also waits live on the recorded load.

A second load would measure the page's own variance instead. The live waits are the observer's own
`Wait`, and their syncs are left out of the trace, so the replay cannot use them.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from math import inf
from typing import Any, NamedTuple, cast

from playwright.async_api import Browser, async_playwright

from benchmarks.apps import PRODUCTION_APPS
from benchmarks.lab_pages import serve_pages
from benchmarks.measurements import Measurement
from benchmarks.options import Options
from webmcp_harness import lab, launch_options
from webmcp_harness._heuristics.registry import BUILT_IN
from webmcp_harness._observer.facade import get_core
from webmcp_harness._observer.wait import Wait
from webmcp_harness._page.connection import PageConnection
from webmcp_harness._page.frames import LiveDocument
from webmcp_harness.async_api import Observer
from webmcp_harness.heuristics import Heuristic
from webmcp_harness.heuristics import events as ev

_TOLERANCE_MS = 25
_WATCH_VALUES_MS = (1000, 5000)
_FINAL_SYNC_SECONDS = 0.5
"""For the live waits that time out together with the recording."""
_START_INTERVAL_SECONDS = 2
"""Longer than the busy phase of a load, so that concurrent pages are mostly idle."""


class _Sample(NamedTuple):
    error_ms: float
    """The replayed duration minus the live one."""
    is_unfinished: bool

    @property
    def agrees(self) -> bool:
        """An unfinished replay agrees if the live wait had not ended either."""
        return (self.error_ms if self.is_unfinished else abs(self.error_ms)) <= _TOLERANCE_MS


class _SharedConnection:
    """Lets each live wait use `connection` as if it were alone, and keeps it out of the trace."""

    def __init__(self, connection: PageConnection) -> None:
        self._connection = connection
        self._unsent_syncs: dict[object, asyncio.Task[bool]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def emit(self, *_: ev.Event) -> None:
        pass

    async def sync(self, document: LiveDocument, deadline: float, **options: bool) -> bool:
        """Waits that sync at the same moment share one command, instead of forming a queue."""
        key = document.id, *options.items()

        async def send() -> bool:
            del self._unsent_syncs[key]
            return await self._connection.sync(document, deadline, **options)

        if key not in self._unsent_syncs:
            self._unsent_syncs[key] = asyncio.create_task(send())
        return await self._unsent_syncs[key]


def run_benchmark(options: Options) -> Iterator[Measurement]:
    apps = options.select_apps(PRODUCTION_APPS[-1:] if options.quick else PRODUCTION_APPS)
    with serve_pages(apps, options.seed or 1, options.get_count(quick=3, full=30)) as pages:
        urls = [page.url for page in pages]
        results = [asyncio.run(_measure_pages(urls, watch_ms)) for watch_ms in _WATCH_VALUES_MS]
    for name in BUILT_IN:
        parts = []
        for watch_ms, pages_samples in zip(_WATCH_VALUES_MS, results, strict=True):
            samples = [page_samples[name] for page_samples in pages_samples]
            unfinished_count = sum(sample.is_unfinished for sample in samples)
            parts.append(
                f"{sum(sample.agrees for sample in samples)}/{len(samples)} at `--watch {watch_ms}`"
                + (f" ({unfinished_count} unfinished)" if unfinished_count else "")
            )
        yield Measurement(f"`{name}`", "; ".join(parts), f"within {_TOLERANCE_MS} ms on 95%")


async def _measure_pages(urls: Sequence[str], watch_ms: float) -> list[dict[str, _Sample]]:
    async with async_playwright() as playwright, asyncio.TaskGroup() as group:
        browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
        tasks = []
        for url in urls:
            tasks.append(group.create_task(_measure_page(browser, url, watch_ms)))
            await asyncio.sleep(_START_INTERVAL_SECONDS)
    # Scoring blocks the event loop, so it waits until nothing is being timed.
    return [_compare_times(*task.result()) for task in tasks]


async def _measure_page(
    browser: Browser, url: str, watch_ms: float
) -> tuple[lab.Trace, dict[str, float]]:
    """Return the trace, and the duration of each live wait that ended during the recording."""
    async with await browser.new_context() as context:
        page = await context.new_page()
        observer = await Observer.attach(page, record=True)
        core = get_core(observer)
        dispatcher, sessions = core._dispatcher, core._sessions  # noqa: SLF001
        connection = cast(PageConnection, _SharedConnection(core.connection))
        durations: dict[str, float] = {}
        tasks: list[asyncio.Task[None]] = []

        async def wait_live(name: str, heuristic: Heuristic, started: ev.WaitStarted) -> None:
            wait = Wait(connection, sessions, dispatcher.page, heuristic, started, lambda _: None)
            await wait.wait_until_stable(started.t + core.defaults["timeout"])
            durations[name] = connection.now() - started.t

        def start_waits(_: object) -> None:
            events = observer.trace.events
            started = next(event for event in events if isinstance(event, ev.WaitStarted))
            for name, heuristic in heuristics.items():
                tasks.append(asyncio.create_task(wait_live(name, heuristic, started)))

        with ExitStack() as stack:
            heuristics = {
                name: stack.enter_context(dispatcher.subscribe_heuristic(name)) for name in BUILT_IN
            }
            page.once("framenavigated", start_waits)
            trace = await lab.record(observer, url, watch=watch_ms)
            await asyncio.wait(tasks, timeout=_FINAL_SYNC_SECONDS)
            for task in tasks:
                task.cancel()
        return trace, durations


def _compare_times(trace: lab.Trace, live_durations: dict[str, float]) -> dict[str, _Sample]:
    [run] = lab.compare([trace]).runs
    samples = dict.fromkeys(BUILT_IN, _Sample(inf, is_unfinished=False))
    for outcome in run.outcomes:
        error_ms = outcome.looked_ms - live_durations.get(outcome.heuristic, inf)
        samples[outcome.heuristic] = _Sample(error_ms, bool(outcome.unscored))
    return samples

"""Records each page under each condition. A page that fails does not stop the others."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

from playwright.async_api import Browser

from ..._errors import CallFailedError, HarnessError, PageError
from ..._heuristics.registry import BUILT_IN, HeuristicLike
from ..._lab.actions import ActionFailedError
from ..._lab.agent import Agent
from ..._trace import events as ev
from ..._trace.state import PageState
from ..._utils.files import create_directory
from ..._utils.urls import remove_credentials, sanitize_url
from ...lab import Trace, record
from ..browser import open_browser
from ..exit_codes import ExitCode, get_error_exit_code
from ..session import open_page
from ..settings import Settings
from .pages import PageSpec
from .progress import show_progress
from .ranking import print_warning

_START_INTERVAL_SECONDS = 0.7
"""A load uses the CPU mostly at its start, so concurrent loads start this far apart."""


class Condition(NamedTuple):
    latency: float = 0
    cpu_slowdown: float = 1


class _Load(NamedTuple):
    condition: Condition
    page: PageSpec
    agent: Agent | None


@dataclass(kw_only=True)
class PageRecorder:
    settings: Settings
    watch: float
    job_count: int
    conditions: Sequence[Condition] = (Condition(),)
    agents: Sequence[Agent] = ()
    """Each navigates in a load of its own."""
    heuristics: Sequence[HeuristicLike] = tuple(BUILT_IN)
    output_directory: Path | None = None
    keep_values: bool = False
    exit_code: ExitCode = ExitCode.SUCCESS
    _start_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def record_pages(self, pages: Sequence[PageSpec]) -> list[Trace]:
        """Return the traces in load order. A failure is printed and sets `exit_code`."""
        if self.output_directory:
            create_directory(self.output_directory)
        agents: Sequence[Agent | None] = self.agents or [None]
        loads = [_Load(*values) for values in product(self.conditions, pages, agents)]
        queue = enumerate(loads)
        traces: dict[int, Trace] = {}

        async def run_job(browser: Browser, advance: Callable[[], None]) -> None:
            for index, load in queue:
                await self._start_lock.acquire()
                asyncio.get_running_loop().call_later(
                    _START_INTERVAL_SECONDS, self._start_lock.release
                )
                if not browser.is_connected() and self.exit_code:
                    break
                if trace := await self._record_load(browser, load):
                    traces[index] = self._save_trace(trace, load.page.name)
                advance()

        async with open_browser(self.settings) as browser:
            with show_progress("Recording", len(loads)) as advance:
                try:
                    async with asyncio.TaskGroup() as jobs:
                        for _ in range(min(self.job_count, len(loads))):
                            jobs.create_task(run_job(browser, advance))
                except* HarnessError as errors:
                    raise errors.exceptions[0] from None
        return [traces[index] for index in sorted(traces)]

    async def _record_load(self, browser: Browser, load: _Load) -> Trace | None:
        """A failed action leaves a trace of the steps before it."""
        page, trace = load.page, None
        try:
            async with open_page(browser, self.settings, page.url, record=True) as observer:
                try:
                    await record(
                        observer,
                        remove_credentials(page.url),
                        name=page.name,
                        actions=page.actions,
                        agent=load.agent,
                        heuristics=self.heuristics,
                        watch=self.watch,
                        latency=load.condition.latency,
                        cpu_slowdown=load.condition.cpu_slowdown,
                    )
                except (ActionFailedError, CallFailedError) as error:
                    self._report_error(error)
                trace = observer.trace
            _reject_error_page(trace)
        except HarnessError as error:
            self._report_error(error)
            return None
        # Scoring redacts these messages.
        for event in trace.events:
            if isinstance(event, ev.Marked) and event.error:
                print_warning(
                    f"The agent {event.name} failed on {page.name}: {event.error}", "Error"
                )
        return trace

    def _report_error(self, error: HarnessError) -> None:
        print_warning(str(error), "Error")
        is_action = isinstance(error, ActionFailedError)
        self.exit_code = max(
            self.exit_code, ExitCode.FAILED if is_action else get_error_exit_code(error)
        )

    def _save_trace(self, trace: Trace, page_name: str) -> Trace:
        if not self.output_directory:
            return trace
        path = _find_unused_path(self.output_directory, page_name)
        trace.save(path, self.keep_values)
        return replace(trace, path=str(path))


def _reject_error_page(trace: Trace) -> None:
    page = PageState()
    for event in trace.events:
        page.feed(event)
    if page.tools_changed_at is None and page.main and (page.main.status or 0) >= 400:
        raise PageError(
            f"{sanitize_url(page.main.url)} answered with HTTP {page.main.status} and no tools."
        )


def _find_unused_path(output_directory: Path, page_name: str) -> Path:
    """Return a new file name for `page_name` in `output_directory`."""
    address = page_name.rpartition("://")[2]
    name = "-".join(re.findall(r"[A-Za-z0-9]+", address))[-80:] or "page"
    paths = (output_directory.expanduser() / f"{name}-{number:03}.jsonl" for number in count(1))
    return next(path for path in paths if not path.exists())

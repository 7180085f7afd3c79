"""The served page. It loads in the background, and is reopened after it crashes or hangs."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress

from .._errors import HarnessError, PageError
from .._models import CallResult, Snapshot
from .._observer.diagnostics import find_http_failure
from .._toolset.listing import Listing
from .._toolset.toolset import Toolset
from .._utils.urls import remove_credentials
from ..async_api import ContextObserver, Observer

ObserverFactory = Callable[[], AbstractAsyncContextManager[tuple[Observer, ContextObserver | None]]]

_ABORT_TIMEOUT_SECONDS = 0.5
"""Time for running tools to receive their abort signal, before the client kills the server."""
_MAX_UNANSWERED_CALLS = 2
"""Consecutive calls that never start before the page is reopened.

One can be due to a long task, and reopening discards the page's state.
"""
_HUNG_MESSAGE = "The page has stopped answering."
_log = logging.getLogger(__name__)


class LivePage:
    """Loads `url` on first use, in the browser that `open_observer` opens.

    `cross_origin` includes tools in cross-origin frames.
    """

    def __init__(self, open_observer: ObserverFactory, url: str, *, cross_origin: bool) -> None:
        self._open_observer = open_observer
        self._url = remove_credentials(url)  # The browser context supplies them.
        self._cross_origin = cross_origin
        self._toolset: Toolset | None = None
        self._loading: asyncio.Future[Toolset | Exception] | None = None
        self._browser_tasks: set[asyncio.Task[None]] = set()
        self._loss_reason: str | None = None
        self._report_loss: Callable[[str], None] | None = None
        self._unanswered_count = 0
        self.changed = asyncio.Event()
        """Set whenever the page's tools change."""

    @property
    def is_open(self) -> bool:
        return self._loading is not None

    @property
    def listing(self) -> Listing:
        """The latest tools of the page that loaded last."""
        return self._toolset.listing if self._toolset else Listing()

    async def take_snapshot(self) -> Snapshot:
        """Return a stable snapshot. During a load, this shares the load's wait and deadline."""
        was_loaded = self._loading and self._loading.done()
        toolset = await self.get_toolset()
        return toolset.snapshot if toolset.snapshot and not was_loaded else await toolset.refresh()

    def record_call_result(self, result: CallResult) -> None:
        """Count `result` if its call never started, and discard the page once it appears hung."""
        is_unanswered = result.status == "timeout" and result.started is None
        self._unanswered_count = self._unanswered_count + 1 if is_unanswered else 0
        if self._report_loss and self._unanswered_count >= _MAX_UNANSWERED_CALLS:
            self._report_loss(_HUNG_MESSAGE)

    def pop_loss_reason(self) -> str | None:
        """Return and clear the reason why the page was last lost, if any."""
        reason, self._loss_reason = self._loss_reason, None
        return reason

    async def close(self) -> None:
        """Close every browser that this page has opened."""
        for task in self._browser_tasks:
            task.cancel()
        await asyncio.gather(*self._browser_tasks, return_exceptions=True)

    async def get_toolset(self) -> Toolset:
        """Return the page's toolset, loading the page if necessary."""
        if not self._loading:
            self._loading = asyncio.get_running_loop().create_future()
            task = asyncio.create_task(self._run_browser(self._loading))
            self._browser_tasks.add(task)
            task.add_done_callback(self._browser_tasks.discard)
        outcome = await asyncio.shield(self._loading)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _run_browser(self, loading: asyncio.Future[Toolset | Exception]) -> None:
        """Own one browser for its lifetime. A load error becomes the result of `loading`."""
        try:
            async with self._open_observer() as (observer, context_observer):
                await self._serve_page(observer, context_observer, loading)
        except Exception as error:
            if not loading.done():
                _log.error("%s", error, exc_info=not isinstance(error, HarnessError))
                self._loading = None
                loading.set_result(error)

    async def _serve_page(
        self,
        observer: Observer,
        context_observer: ContextObserver | None,
        loading: asyncio.Future[Toolset | Exception],
    ) -> None:
        lost = asyncio.Event()

        def report_loss(reason: str) -> None:
            if loading.done() and self._loading is loading:
                _log.error("%s The next request reopens it.", reason)
                self._loading, self._loss_reason = None, reason
            lost.set()

        self._report_loss, self._unanswered_count = report_loss, 0
        toolset = Toolset(
            observer,
            context_observer=context_observer,
            cross_origin=self._cross_origin,
            on_change=self.changed.set,
        )
        observer.on("disconnect", lambda error: report_loss(str(error)))
        snapshot = await observer.goto(self._url)
        if diagnostic := find_http_failure(snapshot):
            raise PageError(diagnostic.message)
        toolset.apply_snapshot(snapshot)
        self._toolset = toolset
        loading.set_result(toolset)
        try:
            await lost.wait()
        except asyncio.CancelledError:
            self._loading = None
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    (context_observer or observer).detach(), _ABORT_TIMEOUT_SECONDS
                )
            raise

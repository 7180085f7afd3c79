"""The connection to one page: its clock, its outgoing events, and commands to its documents."""

import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Final

lazy from playwright.async_api import CDPSession, Page

from .._errors import HarnessError, PageError
from .._trace import events as ev
from . import messages
from .driver import Driver
from .frames import ExecutionContext, FrameManager, LiveDocument, Params
from .playwright_error import PlaywrightError, PlaywrightTimeoutError, is_target_closed_error

CRASHED = "The page crashed."
CLOSED = "The page was closed, or its browser died."
BACKGROUND_TIMEOUT_MS = 30_000
_BATCH_TIMEOUT_MS = 1000
_HEARTBEAT_INTERVAL_MS = 500

_logger = logging.getLogger(__name__)


class DocumentGoneError(Exception):
    """The document closed before it replied. Unless `delivered`, it never got the command."""

    def __init__(self, *, delivered: bool) -> None:
        self.delivered = delivered


class PageConnection:
    """Times are milliseconds on the clock `now()`. Commands raise `TimeoutError` at `deadline`."""

    def __init__(
        self,
        page: Page,
        driver: Driver,
        observer_id: str,
        on_events: Callable[[list[ev.Event]], None],
        on_disconnect: Callable[[PageError], None],
    ) -> None:
        """A document replays its state when it gets a command with a new `observer_id`."""
        self.page: Final = page
        self.driver: Final = driver
        self.observer_id: Final = observer_id
        self.frames: Final = FrameManager(self.emit)
        self._on_events = on_events
        self._on_disconnect = on_disconnect
        self._epoch = time.monotonic()
        self._failure: Exception | None = None
        self._pending_command_count = 0
        self._last_command_timed_out = False
        self._blocking_job_count = 0
        self._dom_watcher_count = 0

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    @property
    def has_pending_commands(self) -> bool:
        return self._pending_command_count > 0

    @property
    def last_command_timed_out(self) -> bool:
        return self._last_command_timed_out

    @property
    def has_blocking_jobs(self) -> bool:
        """Whether a background job may still reveal a tool, so that no wait may end yet."""
        return self._blocking_job_count > 0

    @property
    def is_watching_dom(self) -> bool:
        return self._dom_watcher_count > 0

    def now(self) -> float:
        return (time.monotonic() - self._epoch) * 1000

    def emit(self, *events: ev.Event) -> None:
        """Publish `events` with one timestamp, by which a replay recognizes them as a batch."""
        if not events:
            return
        timestamp = round(self.now(), 3)
        for event in events:
            event.t = timestamp
        self._on_events(list(events))
        self.driver.wake()

    def fail(self, failure: Exception, *, replace: bool = False) -> None:
        """Make every wait and command raise `failure`. The first one is kept unless `replace`."""
        if replace or not self._failure:
            _logger.debug("Connection ended: %s", failure)
            self._failure = failure
            self.driver.wake()
            if isinstance(failure, PageError):
                self._on_disconnect(failure)

    def start_heartbeat(self, session: CDPSession) -> None:
        """Detect the exit of Playwright's driver process, which fires no event in the async API."""

        async def ping(_deadline: float) -> None:
            try:
                # The browser process replies, so an unresponsive page does not matter.
                await self.driver.resolve(session.send("Target.getTargetInfo"))
            except PlaywrightError as error:
                if is_target_closed_error(error):
                    self.fail(PageError(CLOSED))
            self.start_heartbeat(session)

        def on_interval() -> None:
            if not self._failure:
                self.run_in_background(ping)

        self.driver.call_later(_HEARTBEAT_INTERVAL_MS, on_interval)

    def raise_if_failed(self) -> None:
        if self._failure:
            raise self._failure.with_traceback(None)

    async def wait_for_event(self, deadline: float, min_duration_ms: float = 0) -> None:
        """Return after the next event and `min_duration_ms`, or at `deadline`."""
        self.raise_if_failed()
        try:
            await self.driver.sleep(deadline - self.now(), min_duration_ms)
        except PlaywrightError:
            self.fail(PageError(CLOSED))
        self.raise_if_failed()

    async def wait_until(self, predicate: Callable[[], object], deadline: float) -> bool:
        """Evaluate `predicate` after each event. Return False if it is false at `deadline`."""
        while not predicate():
            if self.now() >= deadline:
                return False
            await self.wait_for_event(deadline)
        return True

    def run_in_background(
        self,
        job: Callable[[float], Awaitable[object]],
        *,
        timeout_ms: float = BACKGROUND_TIMEOUT_MS,
        blocks_waits: bool = False,
    ) -> None:
        """Run `job(deadline)`, and log its failure instead of raising it. See `Driver.spawn`."""

        async def run_job() -> None:
            try:
                await job(self.now() + timeout_ms)
            except (TimeoutError, DocumentGoneError, HarnessError, PlaywrightError) as error:
                _logger.debug("A background job ended with %s", type(error).__name__)
            finally:
                if blocks_waits:
                    self._blocking_job_count -= 1
                    self.driver.wake()

        self._blocking_job_count += blocks_waits
        self.driver.spawn(run_job())

    @contextmanager
    def watch_dom(self) -> Iterator[None]:
        """While active, `sync` tells each document to report its DOM mutations."""
        self._dom_watcher_count += 1
        try:
            yield
        finally:
            self._dom_watcher_count -= 1

    async def send(
        self, session: CDPSession, method: str, params: Params, deadline: float
    ) -> Params:
        """Send the CDP command `method`, and return its result."""
        self.raise_if_failed()
        # `params` can contain a call's arguments, so it is not logged.
        _logger.debug("Sending %s", method)
        self._pending_command_count += 1
        try:
            timeout = max(deadline - self.now(), 1)
            result = await self.driver.resolve(session.send(method, params, timeout=timeout))
        except PlaywrightError as error:
            if self._failure:
                raise self._failure from None
            if isinstance(error, PlaywrightTimeoutError):
                self._last_command_timed_out = True
                raise TimeoutError from None
            # When Playwright's own process dies, nothing marks the page as closed.
            is_main = self.frames.is_main_session(session)
            if self.page.is_closed() or (is_main and is_target_closed_error(error)):
                self.fail(failure := PageError(CLOSED))
                raise failure from None
            raise DocumentGoneError(delivered="not found" not in error.message) from error
        finally:
            self._pending_command_count -= 1
        self._last_command_timed_out = False
        return result

    async def evaluate(self, document: LiveDocument, expression: str, deadline: float) -> object:
        """Return the primitive value of `expression` in the main world of `document`."""
        context = self._get_context(document)
        params = {
            "expression": expression,
            "uniqueContextId": context.unique_id,
            "awaitPromise": True,
            "allowUnsafeEvalBlockedByCSP": False,
        }
        result = await self.send(context.session, "Runtime.evaluate", params, deadline)
        return result["result"].get("value")

    async def send_command(
        self, document: LiveDocument, name: str, request: Params, deadline: float
    ) -> messages.Reply | None:
        """Run a command of polyfill/harness/commands.js, and publish all events up to its reply.

        Returns None if `document` runs no scripts.
        """
        context = self._get_context(document)
        payload = json.dumps([self.observer_id, name, request])
        expression = f"this.__webmcpHarness?.({json.dumps(payload)})"
        reply = messages.parse_reply(
            await self.evaluate(document, expression, deadline), document.id
        )
        if reply:
            if reply.now is not None:
                context.clock_offset = min(context.clock_offset, self.now() - reply.now)
            # Playwright can deliver a reply ahead of an event that the browser sent first.
            batch_deadline = min(deadline, self.now() + _BATCH_TIMEOUT_MS)
            await self.wait_until(lambda: context.batch_count >= reply.batches, batch_deadline)
            context.batch_count = max(context.batch_count, reply.batches)
            self.emit(*reply.events)
        return reply

    async def sync(
        self,
        document: LiveDocument,
        deadline: float,
        *,
        observe: bool = False,
        immediate: bool = False,
        is_first: bool = False,
    ) -> bool:
        """Flush the buffered events of `document`. Return whether it has an observation listener.

        Args:
            observe: Fire `toolobservation` first.
            immediate: Do not let the document's queued tasks run first.
            is_first: This is the first sync of a wait.
        """
        request = {
            "observe": observe,
            "now": immediate,
            "dom": self.is_watching_dom,
            "denied": document.denied,
            "isFirst": is_first,
        }
        reply = await self.send_command(document, "sync", request, deadline)
        return reply is not None and reply.listens

    async def try_sync(
        self, document: LiveDocument, deadline: float, *, immediate: bool = False
    ) -> None:
        """Like `sync`, for a caller that continues if `document` is unresponsive or closed."""
        with suppress(TimeoutError, DocumentGoneError):
            await self.sync(document, deadline, immediate=immediate)

    async def convert_to_page_time(self, document: LiveDocument, deadline: float) -> float:
        """Return `deadline` on the clock of `document`."""
        context = self._get_context(document)
        if context.clock_offset == inf:
            await self.sync(document, deadline)
        return deadline - context.clock_offset if context.clock_offset < inf else 0

    def _get_context(self, document: LiveDocument) -> ExecutionContext:
        if context := self.frames.get_context(document):
            return context
        raise DocumentGoneError(delivered=False)

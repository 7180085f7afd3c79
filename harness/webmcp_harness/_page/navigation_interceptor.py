"""Delays a navigation that would destroy a running call's document before its result is sent."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

lazy from playwright.async_api import CDPSession

from .connection import DocumentGoneError, PageConnection
from .frames import LiveDocument, Params

_MAX_DELAY_MS = 1000
"""Stated in docs/limits.md. A tool that navigates may never return."""
_DISABLE_TIMEOUT_MS = 200
_PATTERNS = [{"resourceType": "Document"}]

_logger = logging.getLogger(__name__)


class NavigationInterceptor:
    """Interception must be enabled before a navigation starts, so it cannot be on demand."""

    def __init__(self, connection: PageConnection) -> None:
        self._connection = connection
        self._enabled_sessions: set[CDPSession] = set()
        self._guards: dict[Callable[[], bool], set[str]] = {}
        """The frame ids whose navigations are delayed while each predicate is true."""

    async def delay_navigations(
        self, document: LiveDocument, is_running: Callable[[], bool], deadline: float
    ) -> None:
        """Delay the navigations that would close `document`, until `is_running()` is false."""
        documents = self._connection.frames.get_inclusive_ancestors(document)
        self._remove_finished_guards()
        self._guards[is_running] = {ancestor.frame_id for ancestor in documents}
        for session in {ancestor.session for ancestor in documents} - self._enabled_sessions:
            self._enabled_sessions.add(session)
            await self._connection.send(session, "Fetch.enable", {"patterns": _PATTERNS}, deadline)

    async def disable_if_idle(self) -> None:
        """Under the sync API an intercepted navigation stalls while the caller is elsewhere."""
        self._remove_finished_guards()
        if not self._guards:
            await self.disable()

    async def disable(self) -> None:
        deadline = self._connection.now() + _DISABLE_TIMEOUT_MS
        while self._enabled_sessions:
            with suppress(TimeoutError, DocumentGoneError):
                session = self._enabled_sessions.pop()
                await self._connection.send(session, "Fetch.disable", {}, deadline)

    def on_request_paused(self, session: CDPSession, params: Params) -> None:
        self._connection.run_in_background(partial(self._continue_request, session, params))

    async def _continue_request(self, session: CDPSession, params: Params, deadline: float) -> None:
        connection, frame_id = self._connection, params["frameId"]
        delay_deadline = connection.now() + _MAX_DELAY_MS
        if not await connection.wait_until(lambda: not self._is_guarded(frame_id), delay_deadline):
            _logger.debug("A call is still running after %d ms: navigating", _MAX_DELAY_MS)
            # A redirect is paused again, and must not be delayed again.
            for frame_ids in self._guards.values():
                frame_ids.discard(frame_id)
        request = {"requestId": params["requestId"]}
        await connection.send(session, "Fetch.continueRequest", request, deadline)

    def _is_guarded(self, frame_id: str) -> bool:
        return any(frame_id in ids and is_running() for is_running, ids in self._guards.items())

    def _remove_finished_guards(self) -> None:
        guards = self._guards.items()
        self._guards = {is_running: ids for is_running, ids in guards if is_running()}

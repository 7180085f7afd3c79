"""Forwards one call's progress events to the client."""

import asyncio
from collections import deque
from math import inf, nextafter
from typing import Self

from mcp.server.session import ServerSession

from .._models import CallEvent
from .._toolset.wire import to_well_formed

_MAX_QUEUE_LENGTH = 1000
"""The oldest events beyond this are dropped, so that they do not delay the result."""


class ProgressForwarder:
    """Sends progress to `session`. Exiting the context flushes it, so none follows the result."""

    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self._queue: deque[CallEvent] = deque(maxlen=_MAX_QUEUE_LENGTH)
        self._sender: asyncio.Task[None] | None = None
        self._last_progress = -inf

    def report(self, event: CallEvent) -> None:
        """Queue `event` for sending."""
        self._queue.append(event)
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._flush_queue())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        if error_type:
            self._queue.clear()
        elif self._sender:
            await self._sender

    async def _flush_queue(self) -> None:
        while self._queue:
            event = self._queue.popleft()
            # MCP requires increasing values, but a page can repeat or omit `progress`.
            self._last_progress = max(event.progress or 0, nextafter(self._last_progress, inf))
            message = event.message and to_well_formed(event.message)
            await self._session.report_progress(self._last_progress, event.total, message)

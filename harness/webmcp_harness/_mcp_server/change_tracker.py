"""Tells the client when its tool list is out of date, one stable set at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from .._errors import HarnessError
from .._models import Snapshot
from .._toolset.listing import Listing, get_partial_list_warning
from .live_page import LivePage

_log = logging.getLogger(__name__)


class ChangeTracker:
    """Tracks the tools of `page`, calls `notify` when they change, and logs their warnings."""

    def __init__(self, page: LivePage, notify: Callable[[], Awaitable[None]] | None) -> None:
        self._page = page
        self._notify = notify
        self._announced: Listing | None = None
        """The last listing that the client fetched or was notified of. None before the load."""
        self._announce_lock = asyncio.Lock()
        self._active_call_count = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._warnings: list[str] = []

    async def prepare_listing(self) -> tuple[Listing, Snapshot]:
        """Return the stable tools, and record that the client is about to receive them."""
        snapshot = await self._refresh()
        (await self._page.get_toolset()).mark_reported()
        if not self._active_call_count:
            self._clear_change_flag(snapshot)
            self._announced = self._page.listing
        return self._page.listing, snapshot

    @asynccontextmanager
    async def track_call(self) -> AsyncIterator[None]:
        """Send at most one notification, on exit, for all tool changes during the block."""
        self._active_call_count += 1
        self._idle.clear()
        try:
            toolset = await self._page.get_toolset()
            self._announced = self._announced or toolset.listing
            yield
            if toolset.snapshot:
                self._log_warnings(toolset.snapshot)
            await self._announce_changes()
        finally:
            self._active_call_count -= 1
            if not self._active_call_count:
                self._idle.set()

    async def watch_changes(self) -> None:
        """Open the page, then notify the client of changes that happen outside calls."""
        with suppress(HarnessError):
            self._clear_change_flag(await self._refresh())
        self._announced = self._announced or self._page.listing
        while True:
            await self._page.changed.wait()
            await self._idle.wait()
            self._page.changed.clear()
            if not self._page.is_open:
                continue
            try:
                snapshot = await self._refresh()
            except HarnessError as error:
                _log.error("%s", error)
                continue
            if self._active_call_count:
                self._page.changed.set()
            else:
                self._clear_change_flag(snapshot)
                await self._announce_changes()

    async def _refresh(self) -> Snapshot:
        snapshot = await self._page.take_snapshot()
        self._announced = self._announced or self._page.listing
        self._log_warnings(snapshot)
        return snapshot

    def _clear_change_flag(self, snapshot: Snapshot) -> None:
        """Clear the change flag, or a page that registers on `toolobservation` would loop."""
        # An empty snapshot runs diagnostics afterwards, and a tool can be registered meanwhile.
        if snapshot.tools:
            self._page.changed.clear()

    def _log_warnings(self, snapshot: Snapshot) -> None:
        # The toolset follows a popup, or names it in the call's result.
        warnings = [item.message for item in snapshot.diagnostics if item.code != "popup"]
        if warning := get_partial_list_warning(snapshot):
            warnings.append(warning)
        if len(self._page.listing.definitions) < len(snapshot.tools):
            warnings.append("Tools in cross-origin frames are omitted: --cross-origin adds them.")
        if warnings != self._warnings:
            logged = set(self._warnings)
            for message in dict.fromkeys(text for text in warnings if text not in logged):
                _log.warning("%s", message)
            self._warnings = warnings

    async def _announce_changes(self) -> None:
        # The lock delays a second call's result until the first call's notification is sent.
        async with self._announce_lock:
            listing = self._page.listing
            change = listing.compute_change(self._announced or listing)
            if self._notify and (change.added or change.removed or change.changed):
                await self._notify()
            self._announced = listing

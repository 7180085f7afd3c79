"""Tracks which page the toolset is on: the original page, or a popup that a call opened."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Page

from .._errors import PageError
from .._models import Snapshot, ToolChange
from .._utils.values import parse_json_or_none
from ..async_api import ContextObserver, Observer

_JSON_LD_TIMEOUT_SECONDS = 1


class PageStack:
    """`root` and the popups that are followed. Calls `on_change` when the tools may differ.

    Popups are followed only if there is a `context_observer`.
    """

    def __init__(
        self,
        root: Observer,
        context_observer: ContextObserver | None,
        on_change: Callable[[], None],
    ) -> None:
        self._context_observer = context_observer
        self.root = root
        self._popups: list[Observer] = []
        self._on_change = on_change
        self.changed_names: set[str] = set()
        """The page's names of the tools that changed since this set was cleared."""
        root.on("toolchange", self._record_change)

    @property
    def current(self) -> Observer:
        return self._popups[-1] if self._popups else self.root

    def __contains__(self, observer: Observer) -> bool:
        return observer is self.root or observer in self._popups

    async def follow_popups(self, pages: list[Page]) -> None:
        """Make the last of `pages` current. `take_snapshot` leaves it if it has no tools."""
        for page in pages:
            with suppress(PageError):
                if self._context_observer:
                    popup = await self._context_observer.get_observer(page)
                    popup.on("toolchange", self._record_change)
                    page.on("close", lambda _: self._on_change())
                    self._popups.append(popup)

    def leave_popups(self) -> None:
        while self._popups:
            self._pop_popup()

    async def take_snapshot(self) -> Snapshot:
        """Return a stable snapshot of the newest popup that is open and has tools, or of `root`."""
        while True:
            observer = self.current
            try:
                snapshot = await observer.snapshot()
            except PageError:
                if observer is self.root:
                    raise
                snapshot = None
            if observer is not self.current:
                continue  # A concurrent call has changed the page.
            if snapshot and (snapshot.tools or observer is self.root):
                return snapshot
            self._pop_popup()

    def _pop_popup(self) -> None:
        self._popups.pop().off("toolchange", self._record_change)

    def _record_change(self, change: ToolChange) -> None:
        self.changed_names.update(change.added, change.removed, change.changed)
        self._on_change()


async def read_json_ld(page: Page) -> list[Any] | None:
    """Return the valid JSON-LD blocks of `page`, or None if it has none or does not respond."""
    with suppress(TimeoutError, Error):
        async with asyncio.timeout(_JSON_LD_TIMEOUT_SECONDS):
            texts = await page.locator('script[type="application/ld+json" i]').all_text_contents()
        return [block for block in map(parse_json_or_none, texts) if block is not None] or None
    return None

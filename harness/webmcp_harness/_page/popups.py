"""Attributes the windows that a page opens to the calls that are running."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet


@dataclass(eq=False)
class OpenedWindows:
    urls: list[str] = field(default_factory=list)
    """As requested. The browser reports each one synchronously with `window.open()`."""
    pages: list[Any] = field(default_factory=list)
    """Playwright reports each page later, once its first response has arrived."""

    @property
    def has_all_pages(self) -> bool:
        return len(self.pages) == len(self.urls)


class PopupTracker:
    def __init__(self) -> None:
        self._recordings: WeakSet[OpenedWindows] = WeakSet()

    def start_recording(self) -> OpenedWindows:
        """Return a record of the windows opened from now on. It is updated while referenced."""
        self._recordings.add(recording := OpenedWindows())
        return recording

    def on_window_open(self, url: str) -> None:
        for recording in self._recordings:
            recording.urls.append(url)

    def on_page(self, page: Any) -> None:
        for recording in self._recordings:
            if not recording.has_all_pages:
                recording.pages.append(page)

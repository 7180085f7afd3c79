"""A bounded copy of a page's past events, for a heuristic that starts later."""

from collections import deque
from collections.abc import Hashable, Iterator
from itertools import chain

from . import events as ev

_RECENT_EVENT_COUNT = 2000
_START_TYPES = {
    ev.TaskEnded: ev.TaskStarted,
    ev.ToolRemoved: ev.ToolAdded,
    ev.HoldClosed: ev.HoldOpened,
    ev.RequestEnded: ev.RequestStarted,
}


def is_replayed(event: ev.Event) -> bool:
    """Lifecycle events are numerous, can be very large, and do not change the page state."""
    return type(event) is not ev.Lifecycle


class ReplayBuffer:
    """Keeps the latest events, and each older one that started something which has not ended."""

    def __init__(self) -> None:
        self._recent: deque[ev.Event] = deque()
        self._older: dict[Hashable, ev.Event] = {}

    def append(self, event: ev.Event) -> None:
        self._recent.append(event)
        if len(self._recent) > _RECENT_EVENT_COUNT:
            self._compact(self._recent.popleft())

    def __iter__(self) -> Iterator[ev.Event]:
        return chain(self._older.values(), self._recent)

    def _compact(self, event: ev.Event) -> None:
        match event:
            case ev.TaskStarted() | ev.ToolAdded() | ev.HoldOpened() | ev.RequestStarted():
                self._older[type(event), event.doc, event.id] = event
            case ev.TaskEnded() | ev.ToolRemoved() | ev.HoldClosed() | ev.RequestEnded():
                self._older.pop((_START_TYPES[type(event)], event.doc, event.id), None)
            case ev.CallSite() | ev.CallSiteAnalyzed():
                self._older[type(event), event.doc, event.id] = event
            case ev.Milestone():
                self._older[event.name, event.doc] = event
            case ev.DocumentOpened() | ev.Declared() | ev.UrlChanged() | ev.Engine():
                self._older[type(event), event.doc] = event
            case ev.FrameBarred() if event.doc:
                self._older[type(event), event.doc] = event
            case ev.NavigationStarted():
                self._older[event.frame] = event
            case ev.NavigationEnded():
                self._older.pop(event.frame, None)
            case ev.DocumentClosed():
                older = self._older.items()
                self._older = {key: kept for key, kept in older if kept.doc != event.doc}

"""Trackers of network and DOM activity, for use in heuristics."""

from collections.abc import Callable
from math import inf

from .._trace import events as ev

STREAM_KINDS = frozenset({"websocket", "eventsource"})


class Traffic:
    """Tracks the open requests that match `predicate`. Pass every event to `on`.

    The traffic is idle while at most `allowed` of those requests are open.
    """

    def __init__(
        self, predicate: Callable[[ev.RequestStarted], bool] = lambda _: True, allowed: int = 0
    ) -> None:
        self._predicate = predicate
        self._allowed = allowed
        self.open: dict[int, ev.RequestStarted] = {}
        """The open requests by ID, oldest first."""
        self.calm_since = -inf
        """When the traffic became idle, or `inf` while it is not idle."""
        self.last_change = -inf

    def on(self, event: ev.Event) -> None:
        """Update the state from `event`."""
        if type(event) is ev.RequestStarted and self._predicate(event):
            self.open[event.id] = event
            self.last_change = event.t
            if len(self.open) > self._allowed:
                self.calm_since = inf
        elif type(event) is ev.RequestEnded and event.id in self.open:
            del self.open[event.id]
            self.last_change = event.t
            if len(self.open) == self._allowed:
                self.calm_since = event.t

    def get_expiry_time(self, max_age_ms: float) -> float:
        """Return the time when every open request will be older than `max_age_ms`."""
        return next(reversed(self.open.values())).t + max_age_ms if self.open else -inf


class DomChanges:
    """Tracks the last `DomChanged` event whose `change` is in `kinds`.

    Pass every event to `on`. The heuristic must set `watches_dom = True`.
    """

    def __init__(self, *kinds: str) -> None:
        self._kinds = kinds
        self._by_document: dict[int, float] = {}
        self.last_change = -inf
        """The time of the last change in any document."""

    def on(self, event: ev.Event) -> None:
        """Update the state from `event`."""
        if type(event) is ev.DomChanged and event.change in self._kinds:
            self.last_change = self._by_document[event.doc] = event.t

    def get_last_change(self, document_id: int) -> float:
        """Return the time of the last change in the document `document_id`, or `-inf`."""
        return self._by_document.get(document_id, -inf)

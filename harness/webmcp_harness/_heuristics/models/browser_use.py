from dataclasses import dataclass

from ..._trace.events import Event
from ..base import Decision, Heuristic
from ..conditions import reached, when_all
from ..trackers import STREAM_KINDS, DomChanges, Traffic

_IGNORED_KINDS = STREAM_KINDS | {"media", "ping", "manifest"}


@dataclass
class BrowserUse(Heuristic):
    """Ready after `window` ms without DOM or network activity, or after `limit` ms.

    Requests older than `request_age` ms are ignored.
    """

    window: float = 80
    request_age: float = 1500
    limit: float = 3000
    model_of = "browser-use 1.0.12"
    watches_dom = True

    def __post_init__(self) -> None:
        self._dom = DomChanges("children", "attribute", "text")
        self._all = Traffic()
        self._awaited = Traffic(lambda request: request.kind not in _IGNORED_KINDS)

    def on(self, event: Event) -> None:
        for tracker in self._dom, self._all, self._awaited:
            tracker.on(event)

    def decide(self, now: float) -> Decision:
        met_at = {
            "the document to be parsed": reached(self.page, "DOMContentLoaded"),
            "a quiet DOM": max(self.wait.t, self._dom.last_change) + self.window,
            "a recent request": self._awaited.get_expiry_time(self.request_age),
            "a quiet network": self._all.last_change + self.window,
        }
        return when_all(now, met_at, self.wait.t + self.limit)

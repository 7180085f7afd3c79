from dataclasses import dataclass

from ..._trace.events import Event
from ..base import Decision, Heuristic
from ..conditions import reached, when_all
from ..trackers import Traffic

_CRITICAL_KINDS = frozenset({"document", "stylesheet", "script", "font", "xhr", "fetch"})


@dataclass
class Lighthouse(Heuristic):
    """Ready `window` ms after the first paint, `load` and network idle, or after `limit` ms.

    A trace has neither long tasks nor priorities, so a request's type approximates its priority.
    """

    window: float = 1000
    limit: float = 45_000
    model_of = "Lighthouse 13.8.0"

    def __post_init__(self) -> None:
        self._all = Traffic(allowed=2)
        self._critical = Traffic(
            lambda request: request.frame_url is None and request.kind in _CRITICAL_KINDS
        )

    def on(self, event: Event) -> None:
        self._all.on(event)
        self._critical.on(event)

    def decide(self, now: float) -> Decision:
        parsed_at = reached(self.page, "DOMContentLoaded")
        since = {
            "the first contentful paint": reached(self.page, "firstContentfulPaint"),
            "the load event": reached(self.page, "load"),
            "at most two requests": max(parsed_at, self._all.calm_since),
            "no critical request": self._critical.calm_since,
        }
        met_at = {
            f"a pause after {condition}": time + self.window for condition, time in since.items()
        }
        return when_all(now, met_at, self.wait.t + self.limit)

from dataclasses import dataclass
from math import inf

from ..._trace import events as ev
from ..base import Decision, Heuristic, Ready
from ..conditions import reached, when_all
from ..trackers import Traffic

_KINDS_AWAITED_TO_END = frozenset({"document", "stylesheet", "script", "xhr", "fetch"})
_NAVIGATION_TIMEOUT_MS = 10_000


@dataclass
class PlaywrightMcp(Heuristic):
    """After a navigation, ready at `load`.

    After a call or a click, it waits for the requests that start within `window` ms, then for
    `window` ms more. `limit` is the timeout of each of those waits. It does not wait after filling
    a field.
    """

    window: float = 500
    limit: float = 5000
    model_of = "Playwright MCP 0.0.88"

    def __post_init__(self) -> None:
        self._begin_action()

    def _begin_action(self) -> None:
        self._collect_until = inf
        self._navigated = False
        self._last_input_name: str | None = None
        self._is_fill = False
        """Whether the action is an `input` event that no click or key press caused."""
        self._traffic = Traffic(lambda request: request.t <= self._collect_until)

    def on(self, event: ev.Event) -> None:
        match event:
            case ev.CallMade() | ev.WaitEnded():
                self._begin_action()
            case ev.Input():
                self._is_fill = event.name == "input" and self._last_input_name in (None, "input")
                self._last_input_name = event.name
            case ev.WaitStarted():
                self._collect_until = event.t + self.window
            case ev.RequestStarted() if event.t <= self._collect_until:
                self._navigated |= event.kind == "document"
            case ev.ResponseStarted() if request := self._traffic.open.get(event.id):
                if request.kind not in _KINDS_AWAITED_TO_END:
                    event = ev.RequestEnded(t=event.t, id=event.id)
        self._traffic.on(event)

    def decide(self, now: float) -> Decision:
        load = {"the load event": reached(self.page, "load")}
        if self.wait.reason == "goto":
            return when_all(now, load, reached(self.page, "DOMContentLoaded") + self.limit)
        if self._is_fill:
            return Ready()
        collection_end = self._collect_until
        if now < collection_end or self._traffic.last_change == -inf:
            return when_all(now, {f"{self.window:g} ms after the action": collection_end})
        if self._navigated:
            return when_all(now, load, collection_end + _NAVIGATION_TIMEOUT_MS)
        requests_end = max(collection_end, self._traffic.calm_since)
        met_at = {"the action's requests": requests_end + self.window}
        return when_all(now, met_at, collection_end + self.limit + self.window)

from dataclasses import dataclass
from math import inf

from ..._trace import events as ev
from ..base import Decision, Heuristic, Ready
from ..conditions import when_all
from ..trackers import DomChanges

_GOTO_TIMEOUT_MS = 10_000
_NAVIGATION_START_MS = 100
"""The time that an input action has to start a navigation."""


@dataclass
class ChromeDevtoolsMcp(Heuristic):
    """Ready after `load` and `window` ms without a DOM change in the main frame.

    After input, it first allows 100 ms for a navigation to start. `limit` is the timeout of that
    navigation, and of the wait for the DOM. It does not wait after a call.
    """

    window: float = 100
    limit: float = 3000
    model_of = "chrome-devtools-mcp 1.17.0"
    watches_dom = True

    def __post_init__(self) -> None:
        self._dom = DomChanges("children", "attribute", "cosmetic")
        self._navigated_at = self._loaded_at = inf

    def on(self, event: ev.Event) -> None:
        self._dom.on(event)
        main = self.page.main
        match event:
            case ev.WaitEnded() | ev.WaitStarted(reason="goto"):
                self._navigated_at = self._loaded_at = inf
            case ev.NavigationStarted(main=True, delay=0) if self._navigated_at == inf:
                self._navigated_at, self._loaded_at = event.t, inf
            case ev.Milestone(name="load") | ev.NavigationEnded() | ev.DocumentClosed():
                if self._is_loaded():
                    self._loaded_at = min(self._loaded_at, event.t)
            case ev.UrlChanged() if main and main.opened.t < self.wait.t:
                if self.wait.reason == "goto":
                    self._loaded_at = min(self._loaded_at, event.t)

    def decide(self, now: float) -> Decision:
        if self.wait.reason == "call":
            return Ready()
        start = self._get_dom_wait_start()
        if now < start:
            return when_all(now, {"a navigation": start})
        main = self.page.main
        # The wait for the DOM runs in the document, so it ends when that is replaced.
        if not main or main.opened.t > start:
            return Ready()
        since = max(start, self._dom.get_last_change(main.id))
        met_at = {f"{self.window:g} ms without a DOM change": since + self.window}
        return when_all(now, met_at, start + self.limit)

    def _is_loaded(self) -> bool:
        """Puppeteer's `load` covers every frame that has started loading."""
        page = self.page
        return (
            page.main is not None
            and all(navigation.delay for navigation in page.navigations.values())
            and all("load" in document.milestones for document in page.documents.values())
        )

    def _get_dom_wait_start(self) -> float:
        loaded_at = max(self.wait.t, self._loaded_at)
        if self.wait.reason == "goto":
            return min(loaded_at, self.wait.t + _GOTO_TIMEOUT_MS + self.limit)
        window_end = self.wait.t + _NAVIGATION_START_MS
        if self._navigated_at > window_end:
            return window_end
        return min(loaded_at, max(self.wait.t, self._navigated_at) + self.limit)

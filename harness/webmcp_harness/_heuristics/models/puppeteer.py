from dataclasses import dataclass

from ..._trace.events import Event
from ..base import Decision, Heuristic
from ..conditions import reached, when_all
from ..trackers import Traffic


@dataclass
class NetworkIdle2(Heuristic):
    """Ready after `window` ms with at most `allowed` open requests, once per document.

    Blink also pauses this timer while a task runs, which a trace does not record.
    """

    window: float = 500
    allowed: int = 2
    model_of = "Puppeteer 26.3"

    def __post_init__(self) -> None:
        self._traffic = Traffic(lambda request: request.frame_url is None, self.allowed)
        self._idle_document_id: int | None = None

    def on(self, event: Event) -> None:
        if self.page.main and self._get_idle_time() <= event.t:
            self._idle_document_id = self.page.main.id
        self._traffic.on(event)

    def decide(self, now: float) -> Decision:
        main = self.page.main
        fired = main and main.id == self._idle_document_id and not self.page.navigating
        condition = f"{self.window:g} ms with at most {self.allowed} requests"
        return when_all(now, {condition: now if fired else self._get_idle_time()})

    def _get_idle_time(self) -> float:
        return max(reached(self.page, "DOMContentLoaded"), self._traffic.calm_since) + self.window

from dataclasses import dataclass
from math import inf

from ..base import Decision, Heuristic
from ..conditions import reached, when_all


@dataclass
class Chromium(Heuristic):
    """Ready when every frame is parsed and has no pending `waitForToolsUntil()`.

    It times out after `limit` ms. Chromium's agent also waits for the page to render, which is
    separate from this waiter.
    """

    limit: float = 10_000
    model_of = "Chromium's ScriptToolsReadyWaiter"

    def decide(self, now: float) -> Decision:
        is_loading = any(not document.parsed for document in self.page.documents.values())
        is_held = any(hold.kind == "promise" for hold in self.page.holds())
        met_at = {
            "every frame to be parsed": inf
            if is_loading
            else reached(self.page, "DOMContentLoaded"),
            "waitForToolsUntil()": inf if is_held else -inf,
        }
        return when_all(now, met_at, self.wait.t + self.limit)

"""Heuristics that wait for a load milestone, a fixed delay or a period of inactivity."""

from dataclasses import dataclass
from math import inf

from .._trace.events import Event
from .base import Decision, Heuristic
from .conditions import reached, when_all
from .trackers import DomChanges


@dataclass
class Fixed(Heuristic):
    """Ready `ms` milliseconds after `load` or the start of the wait, whichever is later."""

    ms: float = 1000

    def decide(self, now: float) -> Decision:
        start = max(self.wait.t, reached(self.page, "load"))
        return when_all(now, {f"{self.ms:g} ms after the load event": start + self.ms})


@dataclass
class DomQuiet(Heuristic):
    """Ready when the document is parsed and no frame's DOM has changed for `window` ms."""

    window: float = 500
    watches_dom = True

    def __post_init__(self) -> None:
        self._dom = DomChanges("children", "attribute", "text", "cosmetic")

    def on(self, event: Event) -> None:
        self._dom.on(event)

    def decide(self, now: float) -> Decision:
        since = max(self.wait.t, reached(self.page, "DOMContentLoaded"), self._dom.last_change)
        return when_all(now, {f"{self.window:g} ms without a DOM change": since + self.window})


@dataclass
class ToolQuiet(Heuristic):
    """Ready when the document is parsed and no tool has changed for `window` ms."""

    window: float = 200

    def decide(self, now: float) -> Decision:
        return when_all(now, self._get_quiet_condition(self._get_parsed_time()))

    def _get_parsed_time(self) -> float:
        return max(self.wait.t, reached(self.page, "DOMContentLoaded"))

    def _get_quiet_condition(self, start: float) -> dict[str, float]:
        since = max(start, self.page.tools_changed_at or -inf)
        return {f"{self.window:g} ms without a tool change": since + self.window}


class Load(Heuristic):
    """Ready at the main document's `load` event."""

    milestone = "load"

    def decide(self, now: float) -> Decision:
        return when_all(now, {f"the {self.milestone} event": reached(self.page, self.milestone)})


class DomContentLoaded(Load):
    """Ready at the main document's `DOMContentLoaded` event."""

    milestone = "DOMContentLoaded"

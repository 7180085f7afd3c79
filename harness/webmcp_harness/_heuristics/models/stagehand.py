from dataclasses import dataclass

from ..base import Decision
from ..conditions import when_all
from ..timing import ToolQuiet


@dataclass
class Stagehand(ToolQuiet):
    """Ready after `DOMContentLoaded` and `window` ms without a tool change, or after `limit` ms."""

    window: float = 100
    limit: float = 1000
    model_of = "Stagehand 4.4.0"

    def decide(self, now: float) -> Decision:
        start = self._get_parsed_time()
        return when_all(now, self._get_quiet_condition(start), start + self.limit)

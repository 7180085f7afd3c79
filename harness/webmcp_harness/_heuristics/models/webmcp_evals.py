from dataclasses import dataclass
from math import inf

from ..base import Decision
from ..conditions import reached, when_all
from ..timing import ToolQuiet


@dataclass
class WebmcpEvals(ToolQuiet):
    """Ready after `load`, one tool and `window` ms without a tool change.

    It times out `limit` ms after the document is parsed.
    """

    window: float = 250
    limit: float = 2000
    model_of = "webmcp-evals 0.2.2"

    def decide(self, now: float) -> Decision:
        loaded_at = max(self.wait.t, reached(self.page, "load"))
        met_at = {"a tool": -inf if self.page.tool_count else inf}
        met_at |= self._get_quiet_condition(loaded_at)
        return when_all(now, met_at, self._get_parsed_time() + self.limit)

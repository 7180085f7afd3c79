"""The results of `compare`. Times are milliseconds from the start of a run's wait."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, PrivateAttr

from .._heuristics.base import Verdict
from .._models import Model
from .replay import BlockedInterval
from .steps import Step

OutcomeStatus = Literal["complete", "early", "unfinished", "error"]


class Outcome(Model):
    """The result of one heuristic or agent on one run."""

    heuristic: str
    error: str | None = None
    """The exception that the heuristic raised. If set, the other fields have their defaults."""
    unscored: str | None = None
    """Set if the recording ended before the wait. The times are then lower bounds."""
    complete: bool = False
    verdict: Verdict | None = None
    ready_ms: float = 0
    """When the heuristic decided `Ready`."""
    looked_ms: float = 0
    """When a sync had confirmed the decision and the tools were listed."""
    delay_ms: float | None = None
    """From the last tool change to `looked_ms`. None unless `complete`."""
    missed: list[str] = Field(default_factory=list)
    stale: list[str] = Field(default_factory=list)
    """Tools that were listed, and later removed or changed."""
    blockers: list[str] = Field(default_factory=list)
    """What had not ended at a timeout, or at the end of the recording."""
    _intervals: Sequence[BlockedInterval] = PrivateAttr(())

    @property
    def status(self) -> OutcomeStatus:
        if self.error:
            return "error"
        return "unfinished" if self.unscored else "complete" if self.complete else "early"

    @property
    def intervals(self) -> Sequence[BlockedInterval]:
        """What the heuristic waited for over time, in the trace's times. It is not serialized."""
        return self._intervals

    def attach_intervals(self, intervals: Sequence[BlockedInterval]) -> Self:
        self._intervals = intervals
        return self


class Run(Model):
    """One recorded load or action, with the outcome of each heuristic."""

    url: str
    page: str
    """The name that all runs of one page share."""
    after: Literal["goto", "snapshot", "call", "click", "fill"]
    call: str | None
    selector: str | None
    trace: str | None
    latency_ms: float
    cpu_slowdown: float
    tools: list[str]
    settled_ms: float
    unscored: str | None
    """Why the final tools are unknown. If set, `outcomes` is empty."""
    caveat: str | None
    """Why `tools` may not be final, although the run is scored."""
    outcomes: list[Outcome]
    _step: Step = PrivateAttr()

    @property
    def step(self) -> Step:
        """The recorded events. They are not serialized."""
        return self._step

    def attach_step(self, step: Step) -> Self:
        self._step = step
        return self

    @property
    def action(self) -> str:
        """The kind of action that the wait followed, for display."""
        return {"goto": "load", "snapshot": "other action"}.get(self.after, self.after)

    @property
    def condition(self) -> str:
        """The throttling, for display. Empty if there is none."""
        latency = f"{self.latency_ms:g} ms latency" if self.latency_ms else ""
        slowdown = f"CPU {self.cpu_slowdown:g} times slower" if self.cpu_slowdown > 1 else ""
        return ", ".join(filter(None, (latency, slowdown)))

    @property
    def title(self) -> str:
        """The page, the action and the throttling, for display."""
        action = {"goto": "", "snapshot": " after an action"}.get(
            self.after, f" after {self.after} {self.call or self.selector}"
        )
        return self.page + action + (f", {self.condition}" if self.condition else "")


class Tally(Model):
    """The totals of one heuristic or agent over some runs."""

    name: str
    runs: int
    complete: int
    complete_interval: list[float]
    """The 95% interval of the share of complete runs. Unfinished runs could be either."""
    early: int
    unfinished: int
    """The number of runs whose recording ended before the wait."""
    errors: int
    total_wait_ms: float
    """A lower bound if there are unfinished runs."""


class PairedTest(Model):
    """A sign test over the pages on which a heuristic and the reference differ."""

    better_pages: int
    worse_pages: int
    p_value: float
    conclusion: Literal["better", "worse", "inconclusive"]


class Score(Tally):
    """The totals of one heuristic or agent over all scored runs. Delays cover complete runs."""

    rank: int
    """Equal for equal shares of complete runs and equal mean waits."""
    model_of: str | None
    timeouts: int
    """The number of runs with the verdict `timeout`, whatever they listed."""
    error: str | None
    """The first exception."""
    missed_tools: int
    stale_tools: int
    median_delay_ms: float | None
    p95_delay_ms: float | None
    lost_pages: list[str]
    """The pages with an early run."""
    completeness_test: PairedTest | None
    """Against `Comparison.reference`. None for the reference itself."""
    wait_test: PairedTest | None


class Group(Model):
    """The totals over the runs that share a page, a condition or a kind of action."""

    name: str
    heuristics: list[Tally]
    """In the order of `Comparison.heuristics`."""


class Comparison(Model):
    """The scores of all heuristics, and the runs that they are computed from."""

    format_version: Literal[1] = 1
    heuristics: list[Score]
    """Best first."""
    reference: str | None
    pages: list[Group]
    conditions: list[Group]
    actions: list[Group]
    runs: list[Run]
    warnings: list[str]

"""A heuristic turns events and a time into a decision. It touches neither a browser nor a clock."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from .._trace.events import Event, WaitStarted
from .._trace.state import PageState

Verdict = Literal["declared", "inferred", "timeout"]


@dataclass(frozen=True, slots=True)
class Ready:
    """The decision to end the wait and list the tools."""

    verdict: Verdict = "inferred"
    ignored: Sequence[str] = ()
    """The unfinished work that was not awaited."""
    blockers: Sequence[str] = ()
    """With the verdict `timeout`: the work that did not end in time."""
    pending: Sequence[str] = ()
    """The entries of `ignored` that could still register a tool."""


@dataclass(frozen=True, slots=True)
class FastForward:
    """A request to run one document's timers. polyfill/probe/fast-forward.js carries it out."""

    document_id: int
    duration: float
    is_last: bool
    last_task_id: int
    ignored_call_sites: Sequence[int]


@dataclass(frozen=True, slots=True)
class Waiting:
    """The decision to keep waiting. `blockers` describes the awaited work."""

    blockers: Sequence[str]
    wake_at: float | None = None
    """When to call `decide` again if no event comes first."""
    fast_forward: FastForward | None = None
    """Set by `auto` when only the page's clock is left to wait for."""


Decision = Ready | Waiting


def validate_decision(decision: object) -> Decision:
    if not isinstance(decision, Ready | Waiting):
        raise TypeError(f"decide() must return Ready or Waiting, not {decision!r}")
    return decision


class Heuristic(ABC):
    """Subclass it and implement `decide`. Implement `on` to keep state of your own.

    A dataclass's fields, or the keywords of `__init__`, are the heuristic's parameters.
    """

    watches_dom: bool = False
    """`DomChanged` events are recorded only for a heuristic that sets this."""

    model_of: str | None = None
    """The system and version whose wait this imitates."""

    page: PageState
    """The current documents, tools, holds, requests and tasks."""
    wait: WaitStarted
    """The wait in progress. Events from before it are fed too."""
    _owns_page: bool

    def __new__(cls, *args: object, **parameters: object) -> Self:
        # Set here, so that a subclass need not call `super().__init__()`.
        self = super().__new__(cls)
        self.page, self._owns_page = PageState(), True
        self.wait = WaitStarted(reason="snapshot")
        return self

    def feed(self, event: Event) -> None:
        """Process `event`. Each event is fed once, in order."""
        if self._owns_page:
            self.page.feed(event)
        if type(event) is WaitStarted:
            self.wait = event
        self.on(event)

    def share_page(self, page: PageState, past_events: Iterable[Event]) -> None:
        """Feed `past_events`, then adopt `page`, which its owner updates before each `feed`."""
        if type(self).on is not Heuristic.on or type(self).feed is not Heuristic.feed:
            for event in past_events:
                self.feed(event)
        self.page, self._owns_page = page, False

    def on(self, event: Event) -> None:  # noqa: B027 - optional
        """Receive each event, after `page` has been updated with it."""

    @abstractmethod
    def decide(self, now: float) -> Decision:
        """Called after each batch of events and at each wake time. `now` is in milliseconds."""

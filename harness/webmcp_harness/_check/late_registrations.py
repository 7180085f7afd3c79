"""Finds the tools that a page registers after an agent would have listed them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from msgspec.structs import replace

from .._heuristics.base import Waiting
from .._heuristics.registry import create_heuristic
from .._trace import events as ev
from .._trace.state import Document, PageState

_AGENT_MODELS = ("playwright-mcp", "stagehand")
"""The built-in models with the shortest waits that need no DOM events."""
_LISTING_DELAY_MS = 100
"""The time allowed between the end of an agent's wait and its listing of the tools."""
_RELEVANT_EVENTS = frozenset(
    {
        *(ev.DocumentOpened, ev.DocumentClosed, ev.Milestone),
        *(ev.NavigationStarted, ev.NavigationEnded),
        *(ev.RequestStarted, ev.ResponseStarted, ev.RequestEnded),
        *(ev.ToolAdded, ev.ToolRemoved, ev.HoldOpened, ev.HoldClosed, ev.Declared),
        *(ev.WaitStarted, ev.Synced, ev.ClockAdvanced),
    }
)


@dataclass(frozen=True, slots=True)
class LateRegistration:
    tool: ev.ToolAdded
    is_after_declaration: bool
    missed_by: list[str]
    """The names of the agent models that had already listed the tools."""


class _AgentSimulation:
    """Runs the model of an agent's wait on the page's events."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ready_at = inf
        """When the wait for the current main document ended."""
        self._heuristic = create_heuristic(name)
        self._decide_at = inf

    def feed(self, event: ev.Event) -> None:
        while self.ready_at == inf and self._decide_at < event.t:
            decision = self._heuristic.decide(self._decide_at)
            if isinstance(decision, Waiting):
                self._decide_at = decision.wake_at or inf
            else:
                self.ready_at = self._decide_at
        if isinstance(event, ev.DocumentOpened) and not event.parent:
            self.ready_at = inf
        self._heuristic.feed(event)
        self._decide_at = event.t


class LateRegistrationTracker:
    """Feed it each event of a visit, starting before the navigation."""

    def __init__(self) -> None:
        self._page = PageState()
        self._agents = list(map(_AgentSimulation, _AGENT_MODELS))
        self._fast_forwarded_ms: defaultdict[int, float] = defaultdict(float)
        """By document."""
        self._last_hold_closed_at = -inf
        self._definitions: dict[tuple[int, str], tuple[object, ...]] = {}
        self._late: dict[tuple[int, str], LateRegistration] = {}

    @property
    def has_declaration(self) -> bool:
        return any(document.declared for document in self._page.documents.values())

    def feed(self, event: ev.Event) -> None:
        if type(event) not in _RELEVANT_EVENTS:
            return
        self._page.feed(event)
        if isinstance(event, ev.ClockAdvanced):
            self._fast_forwarded_ms[event.doc] += event.ms
        # An agent does not fast-forward, so it would have spent the skipped time waiting.
        now = event.t + max(self._fast_forwarded_ms.values(), default=0)
        # An agent waits once, after it navigates. The harness's later waits are not its own.
        if not isinstance(event, ev.WaitStarted) or event.reason == "goto":
            shifted_event = event if now == event.t else replace(event, t=now)
            for agent in self._agents:
                agent.feed(shifted_event)
        match event:
            case ev.HoldClosed():
                self._last_hold_closed_at = now
            case ev.ToolAdded() if document := self._page.documents.get(event.doc):
                self._record_registration(document, event, now)
            case ev.Synced(observed=True):
                # These tools came from `toolobservation` listeners, which run before each listing.
                self._late = {
                    key: late for key, late in self._late.items() if late.tool.t < event.asked
                }

    def get_after_declaration(self) -> list[LateRegistration]:
        """Return the registrations that followed their document's declaration of stability."""
        return [late for _, late in self._iterate_current() if late.is_after_declaration]

    def get_unsignalled(self) -> list[LateRegistration]:
        """Return the registrations that an agent would miss, in documents with no declaration."""
        return [late for document, late in self._iterate_current() if not document.declared]

    def _iterate_current(self) -> Iterator[tuple[Document, LateRegistration]]:
        for (document_id, name), late in self._late.items():
            document = self._page.documents.get(document_id)
            if document and name in document.tools:
                yield document, late

    def _record_registration(self, document: Document, tool: ev.ToolAdded, now: float) -> None:
        key = document.id, tool.name
        previous_definition, self._definitions[key] = self._definitions.get(key), tool.definition
        if previous_definition == tool.definition or any(self._page.holds()):
            return
        missed_by = [
            agent.name
            for agent in self._agents
            if now > max(agent.ready_at, self._last_hold_closed_at) + _LISTING_DELAY_MS
        ]
        if document.declared:
            # A form in the markup may be parsed after an inline script has made the declaration.
            is_late = tool.kind == "script" or bool(missed_by)
        else:
            is_late = previous_definition is None and bool(missed_by)
        if is_late:
            self._late[key] = LateRegistration(tool, bool(document.declared), missed_by)

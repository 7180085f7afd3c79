"""Splits a trace into its watched waits, and computes the expected tools of each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from statistics import median

from .._trace import events as ev
from .._trace.file import Trace
from .._trace.state import PageState
from .._utils.urls import sanitize_url
from .marks import insert_marked_waits
from .tool_changes import ToolChangeTracker
from .validity import find_page_failure, find_pending_timer

ToolSet = Counter[tuple[str, str]]
"""A multiset of (name, definition) pairs. Two frames can have the same tool."""

_TOOL_EVENTS = (ev.ToolAdded, ev.ToolRemoved, ev.HoldOpened, ev.HoldClosed, ev.Declared)
_START_EVENTS = (ev.TaskStarted, ev.RequestStarted)
_START_TYPE_BY_END_TYPE = {ev.TaskEnded: ev.TaskStarted, ev.RequestEnded: ev.RequestStarted}


def create_tool_set(tools: Iterable[ev.ToolAdded]) -> ToolSet:
    """Return the multiset of `tools`, for comparison by definition."""
    return Counter((tool.name, repr(tool.definition)) for tool in tools)


@dataclass(eq=False)
class Step:
    """One watched wait of a trace: a load, an action or a snapshot."""

    watching: ev.Watching
    wait: ev.WaitStarted
    call: ev.CallMade | None
    before: Sequence[ev.Event]
    """The events from before the wait."""
    events: list[ev.Event] = field(default_factory=list)
    """From the start of the wait to its end."""
    observation: ev.Synced | None = None
    """The sync that fired `toolobservation`, once the page was quiet."""
    url: str = ""
    page_name: str = ""
    """Equal for all steps and recordings of one page."""
    marks: dict[str, tuple[ev.Marked, ToolSet]] = field(default_factory=dict)
    """The first mark of each agent, and the tools at that time."""
    expected_tools: ToolSet = field(default_factory=Counter)
    """The final tools, which a complete heuristic lists."""
    settled_at: float = 0
    """The earliest time to list `expected_tools`, had `toolobservation` been fired immediately."""
    unscored: str | None = None
    """Why `expected_tools` is unknown."""
    caveat: str | None = None
    """Why `expected_tools` may not be final."""
    is_inferred: bool = False
    """The wait was inferred from a mark, so no sync follows each burst of events."""

    @property
    def has_dom_changes(self) -> bool:
        """Whether `DomChanged` events were recorded."""
        return not self.is_inferred or all(mark.watches_dom for mark, _ in self.marks.values())

    @cached_property
    def events_before_observation(self) -> list[ev.Event]:
        """The events before `toolobservation` was fired."""
        if not self.observation:
            return self.events
        return self.events[
            : bisect_left(self.events, self.observation.asked, key=lambda event: event.t)
        ]

    @cached_property
    def observation_events(self) -> list[ev.Event]:
        """The events that `toolobservation` caused. A replay shifts them to when it fires it."""
        later_events = self.events[len(self.events_before_observation) :]
        last_tool_event_at = max(
            (event.t for event in later_events if isinstance(event, _TOOL_EVENTS)), default=0
        )
        started_keys = {
            _get_start_key(event)
            for event in later_events
            if isinstance(event, _START_EVENTS) and event.t <= last_tool_event_at
        }
        included_types = (*_TOOL_EVENTS, ev.CallSite, ev.CallSiteAnalyzed, ev.Synced)
        return [
            event
            for event in later_events
            if isinstance(event, included_types) or _get_start_key(event) in started_keys
        ]

    @cached_property
    def first_decision_at(self) -> float:
        """When `decide` is first called. A live `goto` waits for the new document first."""
        commit_times = (
            event.t
            for event in self.events
            if isinstance(event, ev.UrlChanged)
            or (isinstance(event, ev.DocumentOpened) and not event.parent)
        )
        return next(commit_times, self.wait.t) if self.wait.reason == "goto" else self.wait.t

    @cached_property
    def first_batch_at(self) -> float:
        """When the page first reported a task or a tool, or `inf`."""
        reports = (event for event in self.events if type(event) in (ev.TaskStarted, ev.ToolAdded))
        return next((event.t for event in reports), inf)

    @cached_property
    def round_trip(self) -> float | None:
        """The median duration of a sync, or None if there was no sync."""
        syncs = (event for event in self.events if isinstance(event, ev.Synced | ev.Marked))
        durations = [sync.t - sync.asked for sync in syncs]
        return median(durations) if durations else None


def _get_start_key(event: ev.Event) -> tuple[type, int, int]:
    return _START_TYPE_BY_END_TYPE.get(type(event), type(event)), event.doc, getattr(event, "id", 0)


def split_steps(trace: Trace) -> Iterator[Step]:
    """Yield a step for each wait in `trace` that follows a `Watching` event or has a mark."""
    events, marked_waits = insert_marked_waits(trace.events)
    page, changes = PageState(), ToolChangeTracker()
    watching = call = step = None
    page_name = ""
    for index, event in enumerate(events):
        page.feed(event)
        changes.on(event)
        if type(event) is ev.Watching:
            watching = event
        elif type(event) is ev.CallMade:
            call = event
        elif type(event) is ev.WaitStarted and watching:
            step = Step(watching, event, call if event.reason == "call" else None, events[:index])
            page_name = watching.page or ("" if event.reason == "goto" else page_name)
            watching = None
        if not step:
            continue
        step.events.append(event)
        if type(event) is ev.Synced and event.observed:
            step.observation = step.observation or event
        elif type(event) is ev.Marked:
            step.marks.setdefault(event.name, (event, create_tool_set(page.tools())))
        if type(event) is ev.WaitEnded or index == len(events) - 1:
            _finalize_step(step, page, changes)
            step.page_name = page_name = page_name or sanitize_url(step.url)
            step.is_inferred = step.wait in marked_waits
            yield step
            step = None


def _finalize_step(step: Step, page: PageState, changes: ToolChangeTracker) -> None:
    last_event = step.events[-1]
    start, end, quiet = step.wait.t, last_event.t, step.watching.quiet
    verdict = last_event.verdict if isinstance(last_event, ev.WaitEnded) else None
    changed_at, reregistering_tools = changes.get_final_state(end)
    step.url = page.main.url if page.main else ""
    step.expected_tools = create_tool_set([*page.tools(), *reregistering_tools])
    step.settled_at = max(changed_at, start)
    if step.observation and changed_at >= step.observation.asked:
        unobserved_changes = ToolChangeTracker()
        for event in (*step.before, *step.events_before_observation):
            unobserved_changes.on(event)
        step.settled_at = (
            max(unobserved_changes.last_change_at, start) + changed_at - step.observation.asked
        )
    if step.watching.action == "call" and step.wait.reason != "call":
        step.unscored = "the page did not have the tool to call"
    elif verdict is None and end - max(changed_at, start) < quiet:
        step.unscored = f"the recording ends less than {quiet:,.0f} ms after the last tool change"
    elif verdict == "timeout" and end - changed_at < min(quiet, (end - start) / 2):
        step.unscored = "the tools were still changing at the timeout"
    else:
        step.unscored = find_page_failure(page, start)
        step.caveat = find_pending_timer(page)

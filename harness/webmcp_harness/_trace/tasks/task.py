"""A task, and its position among the tasks that caused it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import events as ev

TICK_KINDS = frozenset({"timer", "interval", "frame", "idle", "animation"})
"""Tasks that wait for the page's clock."""
_IMMEDIATE_KINDS = frozenset({"message", "task", "call", "polyfill"})
_TIMER_CLAMP_MS = 4
"""Browsers raise nested timers to this delay, so a shorter one only yields to the event loop."""
_MAX_ANCESTORS = 16
_MAX_LOOP_KEYS = 1000
_ITERATIONS_WITH_VARYING_URL = 3


@dataclass(eq=False, slots=True)
class Loop:
    """A cycle of call sites, together with all that its iterations start."""

    progressed_at: float
    """When it began, or last did something that it had not done before."""
    progressed_at_page_time: float
    uses_network: bool = False
    changed_dom_at: float | None = None
    call_site_counts: Counter[int] = field(default_factory=Counter)
    keys: set[tuple[int, str]] = field(default_factory=set)
    """The call sites and labels of the tasks that it has started."""

    def record_progress(self, time: float, page_time: float) -> None:
        self.progressed_at, self.progressed_at_page_time = time, page_time


class Ancestor(NamedTuple):
    event: ev.TaskStarted
    cycle: Loop | None
    """Its loop, if its own call site is among its causes."""


class RequestChain(NamedTuple):
    """GET requests to one path, each started by the response to the previous one, with no pause."""

    last: ev.TaskStarted
    length: int = 1
    previous_duration: float = 0
    repeats_url: bool = False


@dataclass(eq=False, slots=True)
class Task:
    """An asynchronous operation of the page, with the facts derived from its causes."""

    event: ev.TaskStarted
    step: int
    """The sequence number of `event`, which orders events that have the same time."""
    page_time: float
    """`event.t` plus the time that fast-forward had skipped."""
    ancestors: dict[int, Ancestor] = field(default_factory=dict)
    """The nearest cause from each call site, nearest last."""
    loop: Loop | None = None
    is_cyclic: bool = False
    """Its own call site is among its causes."""
    repeats: bool = False
    """An earlier iteration of `loop` started the same task."""
    tick: Task | None = None
    """If it repeats and is not a tick itself: the timer or frame that began its iteration."""
    chain: RequestChain | None = None
    busy_since: float = 0
    """The start of the unbroken sequence of immediate tasks that it belongs to."""
    follows_failure: bool = False
    """A request or a connection has just failed, so it may be part of a retry."""
    follows_action: bool = False
    """It descends from a call or from input."""
    covered_by_declaration: bool = False
    failed: bool = False
    registered_tool: bool = False
    follows_registration: bool = False
    """Its cause had just registered a new tool."""

    @property
    def is_immediate(self) -> bool:
        kind = self.event.kind
        return kind in _IMMEDIATE_KINDS or (kind == "timer" and self.event.delay <= _TIMER_CLAMP_MS)

    @property
    def is_tick(self) -> bool:
        """Whether it waits for the page's clock, rather than only yielding to the event loop."""
        return self.event.kind in TICK_KINDS and not self.is_immediate

    @property
    def iteration_start(self) -> Task | None:
        """The timer or frame that began its iteration of a loop. None if no clock paces it."""
        return self if self.is_tick and self.repeats else self.tick

    def link_to_parent(self, parent: Task | None) -> None:
        """Derive the fields that depend on the task's cause."""
        event = self.event
        self.busy_since = event.t
        if parent:
            self._inherit(parent)
        if event.kind == "interval" and not self.is_cyclic:
            self.loop, self.is_cyclic = Loop(event.t, self.page_time), True
        if self.loop and event.call_site:
            self._record_in_loop(self.loop)
        if parent and self.repeats and not self.is_tick:
            self.tick = parent.iteration_start
        if self.is_tick:
            self.chain = None
        elif event.kind == "request" and event.method == "GET":
            self.chain = self._extend_chain(self.chain)

    def _inherit(self, parent: Task) -> None:
        self.ancestors = ancestors = parent.ancestors.copy()
        ancestors.pop(parent.event.call_site, None)
        cycle = parent.loop if parent.is_cyclic else None
        ancestors[parent.event.call_site] = Ancestor(parent.event, cycle)
        if len(ancestors) > _MAX_ANCESTORS:
            del ancestors[next(iter(ancestors))]

        self.loop, self.chain = parent.loop, parent.chain
        if self.event.call_site and (previous := ancestors.get(self.event.call_site)):
            self.is_cyclic = True
            if not parent.repeats:
                self.loop = previous.cycle or self._create_loop(previous)
        if parent.is_immediate:
            self.busy_since = parent.busy_since
        inherits_failure = parent.follows_failure and not parent.is_tick
        is_network = parent.event.kind in ("request", "connect")
        self.follows_failure = (
            parent.failed and not parent.event.keepalive if is_network else inherits_failure
        )
        self.follows_registration = parent.registered_tool
        self.follows_action = parent.follows_action
        self.covered_by_declaration = parent.covered_by_declaration

    def _create_loop(self, previous: Ancestor) -> Loop:
        """Create a loop whose first iteration consists of the ancestors from `previous` on."""
        loop = Loop(self.event.t, self.page_time)
        for ancestor in reversed(self.ancestors.values()):
            loop.keys.add((ancestor.event.call_site, ancestor.event.label))
            loop.call_site_counts[ancestor.event.call_site] = 1
            loop.uses_network |= ancestor.event.kind == "request"
            if ancestor is previous:
                break
        return loop

    def _record_in_loop(self, loop: Loop) -> None:
        call_site, key = self.event.call_site, (self.event.call_site, self.event.label)
        count = loop.call_site_counts[call_site]
        self.repeats = key in loop.keys or count >= _ITERATIONS_WITH_VARYING_URL
        loop.call_site_counts[call_site] = count + 1
        loop.uses_network |= self.event.kind == "request"
        if not self.repeats and len(loop.keys) < _MAX_LOOP_KEYS:
            loop.keys.add(key)
            loop.record_progress(self.event.t, self.page_time)

    def _extend_chain(self, chain: RequestChain | None) -> RequestChain:
        event = self.event
        if not chain or chain.last.label != event.label:
            return RequestChain(event)
        repeats_url = chain.last.variant == event.variant
        return RequestChain(event, chain.length + 1, event.t - chain.last.t, repeats_url)

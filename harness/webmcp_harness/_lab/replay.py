"""Replays a recorded step to a heuristic. The trace replaces the page and the clock."""

from collections.abc import Sequence
from heapq import merge
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from .._heuristics.base import Decision, Heuristic, Ready, Waiting, validate_decision
from .._heuristics.wait_state import WaitAction, WaitStateMachine
from .._trace import events as ev
from .._trace.replay_buffer import is_replayed
from .._trace.state import PageState
from .steps import Step, ToolSet, create_tool_set

_MAX_BATCH_DELAY_MS = 8
"""How long the page can buffer a batch of events. A sync would have flushed that batch."""
_MAX_FIRST_BATCH_DELAY_MS = 100
"""Replaces `_MAX_BATCH_DELAY_MS` while the page is busy with a load or an action."""
_MIN_SLEEP_MS = 0.25


class ReplayResult(NamedTuple):
    """The tools that a heuristic's wait would have returned, and when."""

    ready_at: float
    """When the heuristic decided `Ready`."""
    listed_at: float
    """When a sync had confirmed the decision and the tools were listed."""
    decision: Decision
    """`Waiting` if the recording ended first. Both times are then the end of the recording."""
    tools: ToolSet


class BlockedInterval(NamedTuple):
    """What a heuristic waited for, from `start` until the next interval."""

    start: float
    blockers: Sequence[str]


class Replay:
    """One wait of `heuristic`, simulated on the events of `step`. It never outlasts them."""

    def __init__(self, step: Step, heuristic: Heuristic) -> None:
        self.intervals: list[BlockedInterval] = []
        self._step = step
        self._heuristic = heuristic
        self._page = PageState()
        self._events = step.events_before_observation
        self._next_index = 0
        self._now = step.first_decision_at
        self._end = step.observation.asked if step.observation else step.events[-1].t
        self._deadline = step.wait.t + step.watching.timeout
        self._last_event_at = -inf
        self._last_sync = ev.Synced(asked=-inf)
        self._has_fired_observation = False

    def run(self) -> ReplayResult:
        """Simulate the wait until it finishes, times out or reaches the end of the recording."""
        self._heuristic.share_page(self._page, ())
        for event in filter(is_replayed, self._step.before):
            self._feed(event)
        self._advance(self._now)
        state = WaitStateMachine(self._page, self._deadline)
        while True:
            decision = validate_decision(self._heuristic.decide(self._now))
            action = state.get_next_action(decision, self._now, self._needs_observation())
            if action is WaitAction.TIME_OUT:
                return self._time_out(state.blockers)
            if isinstance(decision, Waiting):
                if not self.intervals or self.intervals[-1].blockers != decision.blockers:
                    self.intervals.append(BlockedInterval(self._now, decision.blockers))
                next_time = self._get_next_decision_time(decision)
                if next_time > self._end:
                    return ReplayResult(self._end, self._end, decision, ToolSet())
                self._advance(next_time)
            elif action is WaitAction.FINISH:
                return ReplayResult(
                    state.ready_since, self._now, decision, create_tool_set(self._page.tools())
                )
            else:
                self._advance(
                    self._fire_observation()
                    if action is WaitAction.OBSERVE
                    else self._get_confirmation_time()
                )

    def _get_next_decision_time(self, waiting: Waiting) -> float:
        time = inf if waiting.wake_at is None else max(waiting.wake_at, self._now + _MIN_SLEEP_MS)
        if self._next_index < len(self._events):
            time = min(time, self._events[self._next_index].t)
        return min(time, self._deadline)

    def _get_confirmation_time(self) -> float:
        """Return when a sync sent now would complete.

        The page may be busy, so the recorder's own sync is used if it sent one at about this time.
        """
        now, round_trip = self._now, self._step.round_trip
        if round_trip is None:
            return now
        if self._step.is_inferred:
            # The first batch reports the scripts or handlers that ran at the start of the step.
            is_buffered = self._step.first_batch_at <= now + _MAX_FIRST_BATCH_DELAY_MS
            return max(now + round_trip, self._step.first_batch_at if is_buffered else now)
        last_event_at = self._last_event_at
        is_sync_expected = last_event_at >= self._last_sync.asked
        for index in range(self._next_index, len(self._events)):
            event = self._events[index]
            started_at = event.asked if type(event) is ev.Synced else event.t
            if not is_sync_expected and started_at > now + _MAX_BATCH_DELAY_MS:
                break
            if type(event) is not ev.Synced:
                is_sync_expected, last_event_at = True, event.t
            elif started_at >= min(now, last_event_at):
                return max(event.t, now + round_trip)
        return now + round_trip

    def _needs_observation(self) -> bool:
        return (
            self._last_sync.listens
            and not self._has_fired_observation
            and self._step.observation is not None
        )

    def _fire_observation(self) -> float:
        """Simulate firing `toolobservation` now, and return when that sync completes."""
        assert self._step.observation
        shift = self._now - self._step.observation.asked
        shifted_events = (
            replace(event, t=event.t + shift, asked=event.asked + shift)
            if isinstance(event, ev.Synced)
            else replace(event, t=event.t + shift)
            for event in self._step.observation_events
        )
        self._events = list(
            merge(self._events[self._next_index :], shifted_events, key=lambda event: event.t)
        )
        self._next_index, self._has_fired_observation = 0, True
        self._end = max(self._end, self._step.events[-1].t + shift)
        return self._step.observation.t + shift

    def _time_out(self, blockers: Sequence[str]) -> ReplayResult:
        listed_at = self._now
        if self._needs_observation():
            self._advance(self._fire_observation())
        return ReplayResult(
            listed_at,
            listed_at,
            Ready("timeout", blockers=blockers),
            create_tool_set(self._page.tools()),
        )

    def _advance(self, until: float) -> None:
        """Feed the events up to `until`. A batch shares one time, so it is never split."""
        events, self._now = self._events, max(self._now, until)
        while self._next_index < len(events) and events[self._next_index].t <= self._now:
            self._feed(events[self._next_index])
            self._next_index += 1

    def _feed(self, event: ev.Event) -> None:
        if type(event) is ev.Synced:
            self._last_sync = event
        else:
            self._last_event_at = event.t
        self._page.feed(event)
        if self._heuristic.watches_dom or type(event) is not ev.DomChanged:
            self._heuristic.feed(event)

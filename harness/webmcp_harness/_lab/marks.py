"""Infers the steps of an agent that drives the page itself and calls `observer.mark`."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal

from msgspec.structs import replace

from .._trace import events as ev

_MIN_QUIET_MS = 1000
"""The time without a tool change that makes the tools final, unless `record` has watched them."""
_ACTION_LEAD_MS = 25
"""The page buffers input events, so the effects of an action can precede them in a trace."""
_WAIT_EVENTS = (ev.Watching, ev.WaitStarted, ev.WaitEnded)


@dataclass
class _MarkedStep:
    action_index: int
    """The wait starts at this event."""
    mark_index: int
    """The step's last mark."""


def insert_marked_waits(
    events: Sequence[ev.Event],
) -> tuple[Sequence[ev.Event], list[ev.WaitStarted]]:
    """Return `events` with a watched wait around each unwatched mark, and the inserted waits.

    A wait lasts from the action before a mark until the next action. It replaces the observer's
    own waits in that range.
    """
    steps = list(_find_marked_steps(events))
    if not steps:
        return events, []
    result: list[ev.Event] = []
    waits = []
    position = 0
    for step, next_step in zip(steps, [*steps[1:], None], strict=True):
        end_index = _find_end(events, step, next_step)
        # The page was recorded until the next event, even if it was idle.
        end = events[min(end_index, len(events) - 1)].t
        step_events = _wrap_in_wait(events[step.action_index : end_index], end)
        waits += [event for event in step_events if isinstance(event, ev.WaitStarted)]
        result += [*events[position : step.action_index], *step_events]
        position = end_index
    return [*result, *events[position:]], waits


def _find_marked_steps(events: Sequence[ev.Event]) -> Iterator[_MarkedStep]:
    """A mark follows the last input or call since the previous mark, or else a navigation."""
    step, action_index, is_watched = None, None, False
    for index, event in enumerate(events):
        match event:
            case ev.Watching():
                is_watched = True
            case ev.WaitEnded() if is_watched:
                is_watched, action_index = False, None
            case ev.Input() | ev.CallMade():
                action_index = index
            case ev.NavigationStarted(main=True) if action_index is None:
                action_index = index
            case ev.Marked() if not is_watched:
                if action_index is not None:
                    if step:
                        yield step
                    step, action_index = _MarkedStep(action_index, index), None
                elif step:
                    step.mark_index = index
    if step:
        yield step


def _find_end(events: Sequence[ev.Event], step: _MarkedStep, next_step: _MarkedStep | None) -> int:
    """Return the index of the first event after `step`."""
    limit = next_step.action_index if next_step else len(events)
    for index in range(step.mark_index, len(events)):
        event = events[index]
        if isinstance(event, ev.WaitStarted) and event.reason == "goto":
            return index - isinstance(events[index - 1], ev.Watching)
        if index == limit or isinstance(event, ev.Input | ev.CallMade):
            time = event.t - _ACTION_LEAD_MS
            return bisect_left(events, time, step.mark_index + 1, index, key=lambda item: item.t)
    return len(events)


def _wrap_in_wait(events: Sequence[ev.Event], end: float) -> list[ev.Event]:
    """Enclose `events`, of which the first is the action, in a watched wait until `end`."""
    action, *later_events = events
    watching, verdict = ev.Watching(quiet=_MIN_QUIET_MS, timeout=inf), None
    is_watched = False
    for event in later_events:
        if isinstance(event, ev.Watching):
            watching, is_watched = event, True
        elif isinstance(event, ev.WaitEnded) and is_watched:
            verdict, is_watched = event.verdict, False
    reason: Literal["goto", "snapshot", "call"] = (
        "goto"
        if isinstance(action, ev.NavigationStarted)
        else "call"
        if isinstance(action, ev.CallMade)
        else "snapshot"
    )
    start = [replace(watching, t=action.t), ev.WaitStarted(t=action.t, reason=reason)]
    return [
        *([*start, action] if reason == "goto" else [action, *start]),
        *(event for event in later_events if not isinstance(event, _WAIT_EVENTS)),
        ev.WaitEnded(t=end, verdict=verdict),
    ]

"""Adds an exact stability signal to the recording of a page that sends none."""

from bisect import bisect_right
from dataclasses import replace

from .._trace import events as ev
from .steps import Step

_HOLD_ID = -1


def add_simulated_signal(step: Step) -> Step:
    """Return `step` with a hold from its start to its last tool change, and then a declaration.

    A step that already has a signal is returned unchanged.
    """
    has_signal = any(isinstance(event, ev.HoldOpened | ev.Declared) for event in step.events)
    if has_signal or step.observation:
        return step
    document_id = next(filter(None, map(_get_main_document_id, reversed(step.before))), 0)
    events: list[ev.Event] = []
    held_index = 0
    for event in step.events:
        events.append(event)
        opened_id = _get_main_document_id(event)
        if opened_id or (event is step.wait and step.wait.reason != "goto"):
            document_id = opened_id or document_id
            events.append(ev.HoldOpened(t=event.t, doc=document_id, id=_HOLD_ID, kind="promise"))
            held_index = len(events)
    index = bisect_right(events, step.settled_at, held_index, key=lambda event: event.t)
    time = events[index - 1].t
    events[index:index] = [
        ev.HoldClosed(t=time, doc=document_id, id=_HOLD_ID),
        ev.Declared(t=time, doc=document_id),
    ]
    return replace(step, events=events)


def _get_main_document_id(event: ev.Event) -> int:
    return event.doc if isinstance(event, ev.DocumentOpened) and not event.parent else 0

from math import inf

import pytest

from webmcp_harness._heuristics.registry import create_heuristic
from webmcp_harness.heuristics import Ready
from webmcp_harness.heuristics import events as ev

LOAD_EVENTS = [
    ev.WaitStarted(reason="goto"),
    ev.DocumentOpened(doc=1, frame="main", url="https://a/", origin="https://a"),
    ev.Milestone(t=10, doc=1, name="DOMContentLoaded"),
    ev.Milestone(t=15, doc=1, name="firstContentfulPaint"),
    ev.Milestone(t=20, doc=1, name="load"),
]


@pytest.fixture(scope="session")
def run_heuristic():
    """`run_heuristic(name, *events)` returns the ready time and decision. `load` is at 20 ms."""

    def run(name, *events):
        heuristic, remaining, now = (
            create_heuristic(name),
            sorted([*LOAD_EVENTS, *events], key=lambda event: event.t),
            0,
        )
        while now < inf:
            while remaining and remaining[0].t <= now:
                heuristic.feed(remaining.pop(0))
            decision = heuristic.decide(now)
            if isinstance(decision, Ready):
                return now, decision
            now = min(decision.wake_at or inf, remaining[0].t if remaining else inf)
        return inf, None

    return run

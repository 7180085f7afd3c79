"""Which registrations an agent would miss, on synthetic events."""

import pytest

from webmcp_harness._check.late_registrations import LateRegistrationTracker
from webmcp_harness._trace import events as ev

LOAD_AT = 50


def create_tracker(*events):
    tracker = LateRegistrationTracker()
    for event in (
        ev.WaitStarted(t=0, reason="goto"),
        ev.DocumentOpened(t=10, doc=1, frame="main", url="http://a/", origin="http://a"),
        ev.Milestone(t=40, doc=1, name="DOMContentLoaded"),
        ev.Milestone(t=LOAD_AT, doc=1, name="load"),
        *events,
    ):
        tracker.feed(event)
    return tracker


def create_tool(delay_after_load, description="", **fields):
    t = LOAD_AT + delay_after_load
    return ev.ToolAdded(t=t, doc=1, id=1, name="a", description=description, **fields)


@pytest.mark.parametrize(
    ("delay", "missed_by"),
    [(30, []), (150, [["playwright-mcp"]]), (900, [["playwright-mcp", "stagehand"]])],
)
def test_tool_is_missed_only_by_agents_that_have_listed_the_tools(delay, missed_by):
    registrations = create_tracker(create_tool(delay)).get_unsignalled()
    assert [late.missed_by for late in registrations] == missed_by


@pytest.mark.parametrize(("delay", "is_missed"), [(900, False), (1500, True)])
def test_hold_covers_tools_until_it_closes(delay, is_missed):
    tracker = create_tracker(
        ev.HoldOpened(t=LOAD_AT, doc=1, id=1, kind="promise"),
        ev.HoldClosed(t=LOAD_AT + 900, doc=1, id=1),
        create_tool(delay),
    )
    assert bool(tracker.get_unsignalled()) == is_missed


def test_changed_description_is_not_a_missed_tool():
    tracker = create_tracker(create_tool(0, "10 s left"), create_tool(1000, "9 s left"))
    assert tracker.get_unsignalled() == []


@pytest.mark.parametrize(
    ("kind", "delay", "is_late"), [("script", 5, True), ("form", 5, False), ("form", 900, True)]
)
def test_registration_after_a_declaration(kind, delay, is_late):
    tracker = create_tracker(ev.Declared(t=LOAD_AT, doc=1), create_tool(delay, kind=kind))
    assert (bool(tracker.get_after_declaration()), tracker.get_unsignalled()) == (is_late, [])


def test_fast_forwarded_time_counts_as_elapsed():
    tracker = create_tracker(ev.ClockAdvanced(t=LOAD_AT + 5, doc=1, ms=5000), create_tool(5))
    assert [late.tool.name for late in tracker.get_unsignalled()] == ["a"]

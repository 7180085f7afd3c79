import pytest

from webmcp_harness import lab
from webmcp_harness.heuristics import events as ev


def score_trace(ms_after_removal, reregistration_count):
    """Score a trace whose tool is re-registered several times, then removed at 9 s."""
    events = [
        ev.Watching(quiet=1000, timeout=9000),
        ev.WaitStarted(reason="goto", hold_timeout=1000),
        ev.DocumentOpened(doc=1, frame="main", url="https://a.test/", origin="https://a.test"),
        ev.ToolAdded(t=5, doc=1, id=0, name="a", description="A"),
    ]
    for tool_id in range(1, reregistration_count + 1):
        events.append(ev.ToolRemoved(t=tool_id * 500, doc=1, id=tool_id - 1, name="a"))
        events.append(
            ev.ToolAdded(t=tool_id * 500 + 10, doc=1, id=tool_id, name="a", description="A")
        )
    events.append(ev.ToolRemoved(t=9000, doc=1, id=reregistration_count, name="a"))
    events.append(ev.WaitEnded(t=9000 + ms_after_removal, verdict="timeout"))
    [run] = lab.compare([lab.Trace(events)], ["load"]).runs
    return run


def test_trace_that_ends_during_reregistration_is_scored():
    run = score_trace(ms_after_removal=2, reregistration_count=3)
    assert (run.unscored, run.tools, run.settled_ms) == (None, ["a"], 5)


@pytest.mark.parametrize(("ms_after_removal", "reregistration_count"), [(2, 0), (500, 3)])
def test_other_late_removal_leaves_run_unscored(ms_after_removal, reregistration_count):
    assert "still changing" in score_trace(ms_after_removal, reregistration_count).unscored

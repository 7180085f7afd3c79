"""`auto` on synthetic events, with no browser and no clock."""

from dataclasses import fields
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from webmcp_harness import UsageError
from webmcp_harness._heuristics.auto import RULE_NAMES, AutoConfig
from webmcp_harness._heuristics.registry import create_heuristic, expand_sweep
from webmcp_harness.heuristics import events as ev

TOOL = ev.ToolAdded(t=5, doc=1, id=1, name="a", description="")
KINDS = st.sampled_from(["timer", "request", "frame", "idle", "call", "message", "body", "reply"])


def create_chain(steps, *, call_site=None, **task_fields):
    """Each step is a kind and a duration, and starts when the previous one ends."""
    time = 5
    for task_id, (kind, duration) in enumerate(steps, start=1):
        yield ev.TaskStarted(
            t=time,
            doc=1,
            id=task_id,
            kind=kind,
            call_site=call_site or task_id,
            cause=task_id - 1,
            delay=duration if kind == "timer" else 0,
            **task_fields,
        )
        time += duration
        yield ev.TaskEnded(t=time, doc=1, id=task_id)


def start_task(kind, **task_fields):
    return ev.TaskStarted(**{"t": 6, "doc": 1, "id": 1, "call_site": 1, **task_fields}, kind=kind)


def analyze(**facts):
    return ev.CallSiteAnalyzed(t=5, doc=1, id=1, **facts)


def request_frame(url="https://b/"):
    return ev.RequestStarted(t=6, id=9, url=url, kind="document", frame_url="about:blank")


@given(st.lists(st.tuples(KINDS, st.integers(1, 1500)), max_size=10))
def test_ready_when_a_chain_of_tasks_ends(run_heuristic, steps):
    expected = max(10, 5 + sum(duration for _, duration in steps))
    assert run_heuristic("auto", TOOL, *create_chain(steps))[0] == expected


@given(st.lists(st.integers(1, 9999), min_size=1, max_size=8), st.booleans())
def test_requests_are_awaited_to_their_end_or_reported_as_a_timeout(
    run_heuristic, durations, is_loop
):
    steps = [("request", duration) for duration in durations]
    events = list(create_chain(steps, call_site=1 if is_loop else None))
    events[::2] = [replace(event, variant=event.id) for event in events[::2]]
    time, decision = run_heuristic("auto", TOOL, *events)
    assert time >= events[-1].t or decision.verdict == "timeout"


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(10, 9000)), min_size=1, max_size=5))
def test_an_open_hold_outranks_a_declaration(run_heuristic, holds):
    events = [ev.Declared(t=9, doc=1)]
    for hold_id, (opened, closed) in enumerate(holds):
        events += (
            ev.HoldOpened(t=opened, doc=1, id=hold_id, kind="scope"),
            ev.HoldClosed(t=closed, doc=1, id=hold_id),
        )
    time, decision = run_heuristic("auto", *events)
    assert (time, decision.verdict) == (max(closed for _, closed in holds), "declared")


def test_a_hold_expires(run_heuristic):
    time, decision = run_heuristic("auto", ev.HoldOpened(t=5, doc=1, id=1, kind="scope"))
    assert (time, decision.verdict) == (10_005, "timeout")


TIMER_LOOP = list(create_chain([("timer", 100)] * 200, call_site=1))
RULE_CASES = {
    "ignored-url": (
        [
            ev.WaitStarted(t=1, reason="goto", ignore_urls=("*/poll",)),
            start_task("request", label="https://a/poll"),
        ],
        10,
    ),
    "barred-frame": ([request_frame(), ev.FrameBarred(t=7, url="https://b/")], 10),
    "declared": ([start_task("request"), ev.Declared(t=7, doc=1)], 10),
    "inert-loop": ([analyze(inert=True), start_task("interval", delay=1000)], 10),
    "no-effect": (
        [
            ev.EffectlessCallSites(keys=("f-0",)),
            ev.CallSite(t=5, doc=1, id=1, fingerprint="f"),
            start_task("timer", delay=1000),
        ],
        10,
    ),
    "long-timer": ([start_task("timer", delay=60_000)], 10),
    "paced-loop": ([analyze(endless=True), *TIMER_LOOP], 105),
    "long-poll": ([analyze(endless=True), start_task("request")], 3006),
    "request": ([start_task("request")], 10_006),
    "duplex-channel": (
        [
            start_task("request", t=4, id=99, call_site=99, method="POST"),
            ev.TaskEnded(t=4, doc=1, id=99),
            *list(create_chain([("request", 10)] * 3))[:-1],
        ],
        425,
    ),
    "expected-message": ([analyze(leads_to_tools=True), start_task("listen")], 5006),
    "served-listener": (
        [analyze(endless=True), *list(create_chain([("listen", 10)] * 2, call_site=1))[:-1]],
        15,
    ),
    "message": ([start_task("listen")], 2006),
    "timer": ([start_task("timer", delay=500)], 1506),
    "other-task": ([start_task("connect")], 3006),
    "repeated-load": (
        [
            event
            for index in range(99)
            for event in (
                ev.RequestStarted(t=6 + 100 * index, id=index, url="https://a/p", kind="script"),
                ev.RequestEnded(t=156 + 100 * index, id=index),
            )
        ],
        2556,
    ),
    "scheduled-navigation": (
        [ev.NavigationStarted(t=6, frame="refresh", url="https://a/", main=True, delay=60_000)],
        10,
    ),
    "hidden-frame": ([request_frame(), ev.FrameHidden(t=7, doc=1, url="https://b/")], 3006),
}


@pytest.mark.parametrize("name", RULE_NAMES)
def test_each_rule_decides_its_case(run_heuristic, name):
    events, expected_time = RULE_CASES[name]
    time, decision = run_heuristic("auto", TOOL, *events)
    assert time == expected_time
    assert f"[{name}]" in str([*decision.ignored, *decision.blockers])
    assert run_heuristic(f"auto:disable={name}", TOOL, *events)[0] != time


def test_a_frame_loop_is_awaited_after_a_call_that_comes_between_two_frames(run_heuristic):
    """The loop had no effect while the page was stable, but the call may have changed that."""
    call_site = ev.CallSite(t=5, doc=1, id=1, fingerprint="f")
    *frames, _ = create_chain([("frame", 1)] * 3, call_site=1)
    stable = ev.WaitEnded(t=8, verdict="inferred")
    call = ev.CallMade(t=9, call_id="1", tool_name="a")
    events = TOOL, call_site, analyze(near_tools=False), *frames, stable, call
    ready_at, _ = run_heuristic("auto", *events)
    assert ready_at > 1000


def test_a_loop_with_an_exit_is_awaited_for_max_loop_ms(run_heuristic):
    time, decision = run_heuristic("auto:max_loop_ms=700", TOOL, *TIMER_LOOP)
    assert (time, len(decision.pending)) == (905, 1)


@pytest.mark.parametrize(
    ("tools", "near_tools", "expected_time"),
    [([TOOL], True, 906), ([TOOL], False, 10), ([], False, 906)],
)
def test_a_librarys_timer_is_ignored_once_the_page_has_a_tool(
    run_heuristic, tools, near_tools, expected_time
):
    events = [start_task("timer", delay=900), ev.TaskEnded(t=906, doc=1, id=1)]
    assert (
        run_heuristic("auto", *tools, analyze(near_tools=near_tools), *events)[0] == expected_time
    )


def test_a_librarys_retry_is_awaited(run_heuristic):
    events = [
        start_task("request", id=2, call_site=2),
        ev.TaskEnded(t=50, doc=1, id=2, outcome="failed"),
        start_task("timer", t=50, id=3, cause=2, delay=3000),
        ev.TaskEnded(t=3050, doc=1, id=3),
    ]
    assert run_heuristic("auto", TOOL, analyze(near_tools=False), *events)[0] == 3050


def test_requests_to_ever_new_paths_end_in_a_timeout(run_heuristic):
    events = list(create_chain([("request", 100)] * 280, call_site=1))
    events[::2] = [replace(event, label=f"https://a/poll/{event.id}") for event in events[::2]]
    time, decision = run_heuristic("auto", TOOL, *events)
    assert time < inf
    assert (decision.verdict, "--ignore-url" in decision.blockers[0]) == ("timeout", True)


@pytest.mark.parametrize("name", [item.name for item in fields(AutoConfig) if "_ms" in item.name])
def test_each_threshold_can_be_swept(name):
    assert [getattr(factory().config, name) for factory in expand_sweep(f"auto:{name}=1,2")] == [
        1,
        2,
    ]


def test_an_unknown_rule_name_is_refused():
    with pytest.raises(UsageError, match="long-poll"):
        create_heuristic("auto:disable=nothing")

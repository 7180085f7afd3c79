"""The ready time of each built-in heuristic, and the parsing of heuristic specs."""

from math import inf

import pytest

from support.site import get_tool_names
from webmcp_harness import UsageError
from webmcp_harness._heuristics.registry import BUILT_IN, create_heuristic, expand_sweep
from webmcp_harness.heuristics import Ready
from webmcp_harness.heuristics import events as ev

ACTIVITY_EVENTS = [
    ev.RequestStarted(t=15, id=1, url="https://a/api", kind="fetch"),
    ev.ToolAdded(t=60, doc=1, id=1, name="a", description=""),
    ev.DomChanged(t=70, doc=1, change="children"),
    ev.RequestEnded(t=300, id=1),
]
EXPECTED_READY_TIMES = {
    "signal": 10,
    "final": inf,
    "domcontentloaded": 10,
    "load": 20,
    "networkidle": 800,
    "fixed": 1020,
    "fixed:ms=5": 25,
    "dom-quiet": 570,
    "tool-quiet": 260,
    "tool-quiet:window=40": 50,
    "playwright-mcp": 20,
    "networkidle2": 510,
    "chrome-devtools-mcp": 170,
    "stagehand": 160,
    "browser-use": 380,
    "lighthouse": 1300,
    "webmcp-evals": 310,
    "chromium": 10,
}


@pytest.mark.parametrize("name", EXPECTED_READY_TIMES)
def test_ready_time(run_heuristic, name):
    assert run_heuristic(name, *ACTIVITY_EVENTS)[0] == EXPECTED_READY_TIMES[name]


@pytest.mark.parametrize(
    ("name", "input_names", "expected_wait"),
    [
        ("playwright-mcp", ["input"], 0),
        ("playwright-mcp", ["pointerdown", "click"], 500),
        ("playwright-mcp", ["pointerdown", "click", "input"], 500),
        ("chrome-devtools-mcp", ["input"], 200),
    ],
)
def test_wait_after_input(name, input_names, expected_wait):
    heuristic = create_heuristic(name)
    for event in (
        ev.DocumentOpened(doc=1, frame="main", url="https://a/", origin="https://a"),
        *(ev.Input(t=1000, doc=1, name=input_name) for input_name in input_names),
        ev.WaitStarted(t=1000, reason="snapshot"),
    ):
        heuristic.feed(event)
    ready_times = (ms for ms in range(1000) if isinstance(heuristic.decide(1000 + ms), Ready))
    assert next(ready_times) == expected_wait


@pytest.mark.parametrize(("kind", "expected_time"), [("promise", 900), ("scope", 10)])
def test_chromium_model_knows_only_wait_for_tools_until(run_heuristic, kind, expected_time):
    events = ev.HoldOpened(t=5, doc=1, id=1, kind=kind), ev.HoldClosed(t=900, doc=1, id=1)
    assert run_heuristic("chromium", *events)[0] == expected_time


def test_webmcp_evals_model_waits_for_a_first_tool_until_its_limit(run_heuristic):
    time, decision = run_heuristic("webmcp-evals")
    assert (time, decision.verdict, decision.blockers) == (2010, "timeout", ["a tool"])


def test_signal_suffix_applies_holds_and_declarations(run_heuristic):
    hold_events = [ev.HoldOpened(t=5, doc=1, id=1, kind="meta"), ev.HoldClosed(t=90, doc=1, id=1)]
    events = *ACTIVITY_EVENTS, *hold_events, ev.Declared(t=90, doc=1)
    assert [
        run_heuristic(name, *events)[0] for name in ("load+signal", "fixed+signal", "final")
    ] == [90] * 3


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_heuristic_works_live(attach, site, name):
    url = site.add_page("tool('a'); document.modelContext.toolsAreStable()", "Something to paint")
    observer = attach(heuristic=name)
    assert get_tool_names(observer.goto(url)) == ["a"]
    assert observer.call("a").snapshot.verdict != "timeout"


def test_sweep_expands_to_each_combination():
    factories = expand_sweep("stagehand:window=1,2:limit=3,4+signal")
    assert [factory.name for factory in factories[:2]] == [
        f"stagehand:window=1:limit={n}+signal" for n in (3, 4)
    ]
    assert {(len(factories), factory.model_of) for factory in factories} == {(4, "Stagehand 4.4.0")}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fixed:window=1", "takes ms=VALUE"),
        ("fixed:ms=soon", "must be a number"),
        ("fixed:ms=-1", "0 or more"),
        ("load:ms=1", "has no parameters"),
        ("mine.py", "Name the heuristic"),
        ("missing.py:Mine", "no file missing.py"),
    ],
)
def test_invalid_spec_raises_with_the_cause(name, message):
    with pytest.raises(UsageError, match=message):
        expand_sweep(name)

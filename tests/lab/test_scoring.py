"""Scores and statistics, on synthetic traces."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from webmcp_harness import lab
from webmcp_harness._lab import statistics
from webmcp_harness.heuristics import Heuristic, Ready, Waiting
from webmcp_harness.heuristics import events as ev


def create_trace(page="a", tool_at=300, end=2000, latency=0):
    """Return a load whose `load` event is at 20 ms, and whose only tool comes at `tool_at`."""
    events = [
        ev.Watching(quiet=1000, timeout=30_000, page=page, latency=latency),
        ev.WaitStarted(reason="goto"),
        ev.DocumentOpened(t=1, doc=1, frame="main", url="https://a.test/", origin="https://a.test"),
        ev.Milestone(t=10, doc=1, name="DOMContentLoaded"),
        ev.Milestone(t=20, doc=1, name="load"),
        ev.ToolAdded(t=tool_at, doc=1, id=1, name="a", description="A"),
        ev.WaitEnded(t=end, verdict="inferred"),
    ]
    return lab.Trace(sorted(events, key=lambda event: event.t))


def get_scores(traces, *heuristics, **options):
    return {score.name: score for score in lab.compare(traces, heuristics, **options).heuristics}


class Silent(Heuristic):
    verdict = "inferred"

    def decide(self, now):
        return Ready(self.verdict) if now >= 500 else Waiting(["the cap"], 500)


class Admitting(Silent):
    verdict = "timeout"


def test_verdict_does_not_affect_rank():
    scores = get_scores([create_trace()], "fixed", Silent, Admitting, "load")
    ranks = {name: score.rank for name, score in scores.items()}
    assert ranks == {"Silent": 1, "Admitting": 1, "fixed": 3, "load": 4}
    assert (scores["Admitting"].timeouts, scores["Admitting"].total_wait_ms) == (1, 500)


@given(ms=st.integers(0, 40_000), end=st.integers(1300, 10_000))
def test_replay_never_outlasts_the_recording(ms, end):
    [run] = lab.compare([create_trace(end=end)], [f"fixed:ms={ms}"]).runs
    [outcome] = run.outcomes
    assert outcome.looked_ms == min(20 + ms, end)
    assert (outcome.status == "unfinished") == (20 + ms > end)
    assert outcome.verdict != "timeout"


def test_wait_for_an_event_that_never_comes_is_a_timeout_and_not_complete():
    score = get_scores([create_trace()], "final")["final"]
    assert (score.complete, score.early, score.timeouts, score.unfinished) == (0, 0, 1, 1)
    assert (score.complete_interval, score.total_wait_ms) == ([0, 1], 2000)


def test_repeats_of_one_page_add_no_confidence():
    once, repeated, distinct = (
        get_scores(map(create_trace, pages), "fixed", "load")
        for pages in ("a", "a" * 10, "abcdefghij")
    )
    assert repeated["fixed"].complete_interval == once["fixed"].complete_interval
    assert distinct["fixed"].complete_interval[0] > once["fixed"].complete_interval[0]
    assert repeated["load"].completeness_test.conclusion == "inconclusive"
    assert distinct["load"].completeness_test.conclusion == "worse"
    assert distinct["load"].wait_test.conclusion == "better"


def test_unfinished_runs_are_left_out_of_the_completeness_test():
    scores = get_scores(map(create_trace, "abcdefgh"), "fixed:ms=9000", "fixed", reference="fixed")
    score = scores["fixed:ms=9000"]
    assert (score.completeness_test.worse_pages, score.wait_test.worse_pages) == (0, 8)


def test_results_are_grouped_by_page_and_by_condition():
    traces = [create_trace("a", 5), create_trace("a", latency=200), create_trace("b", 5)]
    comparison = lab.compare(traces, ["load"])
    pages, conditions = (
        {group.name: (group.heuristics[0].complete, group.heuristics[0].runs) for group in groups}
        for groups in (comparison.pages, comparison.conditions)
    )
    assert pages == {"a": (1, 2), "b": (1, 1)}
    assert conditions == {"unthrottled": (2, 2), "200 ms latency": (0, 1)}
    assert comparison.heuristics[0].lost_pages == ["a"]


def test_simulated_signal_affects_only_heuristics_that_respect_it():
    names = "load", "load+signal", "fixed+signal", "chromium"
    scores = get_scores([create_trace()], *names, simulate_signal=True)
    results = [(scores[name].complete, scores[name].total_wait_ms) for name in names]
    assert results == [(0, 20), (1, 300), (1, 300), (1, 300)]


@given(st.integers(1, 300).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size))))
def test_closed_forms_match_scipy(sample):
    count, size = sample
    expected = binomtest(count, size)
    assert statistics.compute_wilson_interval(count / size, size) == pytest.approx(
        tuple(expected.proportion_ci(method="wilson")), abs=1e-9
    )
    assert statistics.compute_sign_test_p_value(count, size - count) == pytest.approx(
        expected.pvalue
    )


@given(st.lists(st.integers(1, 20), min_size=1))
def test_effective_size_is_at_most_the_page_count(run_counts):
    size = statistics.compute_effective_size(run_counts)
    assert 1 <= size <= len(run_counts)
    assert (size == len(run_counts)) == (len(set(run_counts)) == 1)

"""Sums outcomes into scores, ranks them, and tests each against a reference."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import ceil
from statistics import mean, median

from .results import Group, Outcome, PairedTest, Run, Score, Tally
from .statistics import (
    SIGNIFICANCE_LEVEL,
    compute_effective_size,
    compute_sign_test_p_value,
    compute_wilson_interval,
)

_WAIT_TOLERANCE_MS = 25
"""A page on which two mean waits differ by less is a tie: a replay is not more precise."""

_Samples = dict[int, tuple[str, Outcome]]
"""One heuristic's page names and outcomes, by the index of the run."""


def rank_scores(
    runs: Sequence[Run], models: Mapping[str, str | None], reference: str | None
) -> list[Score]:
    """Return a score for each name in `models`, which maps it to its `model_of`, best first.

    The key is the share of complete runs, then the mean wait. Verdicts have no effect on it.
    """
    samples = _collect_samples(runs)
    tallies = [_compute_tally(name, samples[name]) for name in models]
    tallies.sort(key=_get_ranking_key)
    keys = list(map(_get_ranking_key, tallies))
    return [
        _compute_score(
            tally,
            samples[tally.name],
            None if reference in (None, tally.name) else samples[reference or ""],
            rank=keys.index(key) + 1,
            model_of=models[tally.name],
        )
        for tally, key in zip(tallies, keys, strict=True)
    ]


def group_runs(
    runs: Iterable[Run], get_group_name: Callable[[Run], str], names: Sequence[str]
) -> Iterator[Group]:
    """Yield the tallies of the heuristics `names` for each value of `get_group_name`."""
    groups = defaultdict(list)
    for run in runs:
        groups[get_group_name(run)].append(run)
    for group_name, members in groups.items():
        samples = _collect_samples(members)
        tallies = [_compute_tally(name, samples[name]) for name in names]
        yield Group(name=group_name, heuristics=tallies)


def _collect_samples(runs: Sequence[Run]) -> defaultdict[str, _Samples]:
    samples: defaultdict[str, _Samples] = defaultdict(dict)
    for index, run in enumerate(runs):
        for outcome in run.outcomes:
            samples[outcome.heuristic][index] = run.page, outcome
    return samples


def _get_ranking_key(tally: Tally) -> tuple[float, ...]:
    run_count = tally.runs or 1
    # An exception ends a wait at once, which must not count as speed.
    failed = bool(tally.errors) or not tally.runs
    return -tally.complete / run_count, failed, round(tally.total_wait_ms / run_count)


def _compute_tally(name: str, samples: _Samples) -> Tally:
    counts = Counter(outcome.status for _, outcome in samples.values())
    size = compute_effective_size(Counter(page for page, _ in samples.values()).values())
    run_count = len(samples) or 1
    low, _ = compute_wilson_interval(counts["complete"] / run_count, size)
    _, high = compute_wilson_interval((counts["complete"] + counts["unfinished"]) / run_count, size)
    return Tally(
        name=name,
        runs=len(samples),
        complete=counts["complete"],
        complete_interval=[round(low, 4), round(high, 4)],
        early=counts["early"],
        unfinished=counts["unfinished"],
        errors=counts["error"],
        total_wait_ms=round(sum(outcome.looked_ms for _, outcome in samples.values()), 1),
    )


def _compute_score(
    tally: Tally, samples: _Samples, reference: _Samples | None, rank: int, model_of: str | None
) -> Score:
    outcomes = [outcome for _, outcome in samples.values()]
    delays = sorted(outcome.delay_ms for outcome in outcomes if outcome.delay_ms is not None)
    lost_pages = (page for page, outcome in samples.values() if outcome.status == "early")
    completeness_test = wait_test = None
    if reference is not None:
        completeness_test = _run_paired_test(samples, reference, _get_completeness_gain, 0)
        wait_test = _run_paired_test(samples, reference, _get_time_saved, _WAIT_TOLERANCE_MS)
    return Score(
        **dict(tally),
        rank=rank,
        model_of=model_of,
        timeouts=sum(outcome.verdict == "timeout" for outcome in outcomes),
        error=next((outcome.error for outcome in outcomes if outcome.error), None),
        missed_tools=sum(len(outcome.missed) for outcome in outcomes),
        stale_tools=sum(len(outcome.stale) for outcome in outcomes),
        median_delay_ms=round(median(delays), 1) if delays else None,
        p95_delay_ms=delays[ceil(len(delays) * 0.95) - 1] if delays else None,
        lost_pages=list(dict.fromkeys(lost_pages)),
        completeness_test=completeness_test,
        wait_test=wait_test,
    )


def _run_paired_test(
    samples: _Samples,
    reference: _Samples,
    get_gain: Callable[[Outcome, Outcome], float | None],
    tolerance: float,
) -> PairedTest:
    """Test the sign of each page's mean gain, over the runs in which `get_gain` is known."""
    gains = defaultdict(list)
    for index, (page, outcome) in samples.items():
        if index in reference and (gain := get_gain(outcome, reference[index][1])) is not None:
            gains[page].append(gain)
    page_gains = list(map(mean, gains.values()))
    better_count = sum(gain > tolerance for gain in page_gains)
    worse_count = sum(gain < -tolerance for gain in page_gains)
    p_value = compute_sign_test_p_value(better_count, worse_count)
    return PairedTest(
        better_pages=better_count,
        worse_pages=worse_count,
        p_value=p_value,
        conclusion="inconclusive"
        if p_value >= SIGNIFICANCE_LEVEL
        else "better"
        if better_count > worse_count
        else "worse",
    )


def _get_completeness_gain(outcome: Outcome, reference: Outcome) -> float | None:
    if outcome.unscored or reference.unscored:
        return None
    return outcome.complete - reference.complete


def _get_time_saved(outcome: Outcome, reference: Outcome) -> float | None:
    if outcome.error or reference.error or (outcome.unscored and reference.unscored):
        return None
    return reference.looked_ms - outcome.looked_ms

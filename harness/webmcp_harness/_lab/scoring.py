"""Scores every heuristic on the same traces."""

from collections.abc import Iterable, Iterator, Sequence

from .._errors import UsageError
from .._heuristics.registry import BUILT_IN, HeuristicLike, expand_sweeps
from .._trace.file import Trace
from .._utils.text import join_truncated
from .aggregation import group_runs, rank_scores
from .outcomes import score_step
from .results import Comparison, Run, Score
from .simulated_signal import add_simulated_signal
from .steps import split_steps

_MAX_LISTED_NAMES = 3


def compare(
    traces: Iterable[Trace],
    heuristics: Iterable[HeuristicLike] = BUILT_IN,
    values: bool = False,
    *,
    reference: str | None = None,
    simulate_signal: bool = False,
) -> Comparison:
    """Replay each of `heuristics` on `traces`, without a browser, and rank them with any marks.

    Traces are redacted first, as in `Trace.save`. If `values` is true, call arguments and results
    are kept. An exception in a heuristic is recorded in its outcome. Each row is tested against
    the row `reference`, by default `auto` or else the first of `heuristics`. If `simulate_signal`
    is true, pages without a stability signal are replayed as if they sent an exact one.
    """
    factories = expand_sweeps(heuristics)
    runs: list[Run] = []
    warnings: list[str] = []
    for trace in traces:
        steps = list(split_steps(trace.copy_redacted(values)))
        for step in map(add_simulated_signal, steps) if simulate_signal else steps:
            runs.append(score_step(step, trace.path, factories))
        warnings += trace.warnings
        if not steps:
            warnings.append(
                f"{trace.path or 'A trace'} is not scored: it contains no watched wait, and no "
                "mark after an action. Record it with compare --save or lab.record()."
            )

    scored_runs = [run for run in runs if not run.unscored]
    models = {factory.name: factory.model_of for factory in factories}
    for run in scored_runs:
        for outcome in run.outcomes:
            models.setdefault(outcome.heuristic, None)
    reference = select_reference(reference, list(models))
    scores = rank_scores(scored_runs, models, reference)
    names = [score.name for score in scores]
    return Comparison(
        heuristics=scores,
        reference=reference,
        pages=list(group_runs(scored_runs, lambda run: run.page, names)),
        conditions=list(group_runs(scored_runs, lambda run: run.condition or "unthrottled", names)),
        actions=list(group_runs(scored_runs, lambda run: run.action, names)),
        runs=runs,
        warnings=[*warnings, *_find_run_warnings(runs), *_find_score_warnings(scores)],
    )


def select_reference(reference: str | None, names: Sequence[str]) -> str | None:
    """Return `reference` or its default. Raises `UsageError` if it is not one of `names`."""
    if reference is None:
        return "auto" if "auto" in names else next(iter(names), None)
    if reference not in names:
        raise UsageError(
            f"The reference {reference} is not scored: choose from {', '.join(names)}."
        )
    return reference


def _find_run_warnings(runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        if run.unscored:
            yield f"{run.title} is not scored: {run.unscored}."
    if uncertain_runs := [run.title for run in runs if run.caveat]:
        titles = join_truncated(uncertain_runs, _MAX_LISTED_NAMES)
        yield (
            f"The final tools are in question for {titles}: a timer was still pending. "
            "Record with a longer --watch and --timeout to confirm them."
        )


def _find_score_warnings(scores: Sequence[Score]) -> Iterator[str]:
    run_count = max((score.runs for score in scores), default=0)
    for score in scores:
        if score.error:
            yield f"The heuristic {score.name} failed: {score.error}."
    if partial_names := [score.name for score in scores if score.runs < run_count]:
        yield (
            f"Only some of the runs have an outcome for {', '.join(partial_names)}. "
            "Compare those by their paired tests, not by rank."
        )

"""Text formatting shared by the terminal output and the HTML report."""

from .._utils.text import join_truncated
from .results import Comparison, Outcome, PairedTest, Score, Tally

COLUMNS = (
    "Heuristic",
    "Complete",
    "95% CI",
    "Early",
    "Unfinished",
    "Timeouts",
    "Median delay",
    "p95 delay",
    "Total wait",
)
_MAX_NAMES = 4


def format_cells(score: Score) -> tuple[str, ...]:
    """Return the values of `score`, one for each of `COLUMNS`."""
    low, high = score.complete_interval
    return (
        score.name,
        format_share(score),
        f"{low * 100:.0f}-{high:.0%}",
        *(str(count or "-") for count in (score.early, score.unfinished, score.timeouts)),
        _format_ms(score.median_delay_ms),
        _format_ms(score.p95_delay_ms),
        format_total_wait(score),
    )


def format_share(tally: Tally) -> str:
    return f"{tally.complete}/{tally.runs}"


def format_total_wait(tally: Tally) -> str:
    return f"{'>' if tally.unfinished else ''}{tally.total_wait_ms / 1000:,.1f} s"


def format_footnote(score: Score) -> str:
    """Return the error count of `score`, or the system that it models, or an empty string."""
    if score.errors:
        return f"raised on {score.errors} of {score.runs}"
    return f"model of {score.model_of}" if score.model_of else ""


def format_legend(comparison: Comparison) -> list[str]:
    """Return sentences on the size of `comparison`, the ranking's key and the columns."""
    scored_count = sum(not run.unscored for run in comparison.runs)
    return [
        f"Runs scored: {scored_count} of {len(comparison.runs)}. Pages: {len(comparison.pages)}.",
        "Ranked by the share of complete runs, then by the mean time waited.",
        "Complete: it listed exactly the page's final tools.",
        "Unfinished: not scored, because it was still waiting when the recording ended.",
        "Delay: the time waited after the last tool change, in complete runs.",
    ]


def describe_tests(score: Score) -> list[tuple[PairedTest, str, str]]:
    """Return each paired test of `score`, with its conclusion and its evidence in words."""
    descriptions = []
    for test, subject, better, worse in (
        (score.completeness_test, "completeness", "more complete", "less complete"),
        (score.wait_test, "wait", "waits less", "waits longer"),
    ):
        if test:
            conclusions = {"better": better, "worse": worse}
            conclusion = conclusions.get(test.conclusion, f"cannot tell {subject} apart")
            p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.2g}"
            evidence = f"pages: {test.better_pages} better, {test.worse_pages} worse; {p_value}"
            descriptions.append((test, conclusion, evidence))
    return descriptions


def format_outcome(outcome: Outcome) -> str:
    """Return the delay, blockers, and missed and stale tools of `outcome` in one line."""
    if outcome.error:
        return outcome.error
    blockers = join_truncated(outcome.blockers, _MAX_NAMES) or "the page"
    if outcome.unscored:
        return f"still waiting for {blockers}"
    parts = [f"+{_format_ms(outcome.delay_ms)}"] if outcome.complete else []
    if outcome.missed:
        parts.append(f"missed {join_truncated(outcome.missed, _MAX_NAMES)}")
    if outcome.stale:
        parts.append(f"stale {join_truncated(outcome.stale, _MAX_NAMES)}")
    if outcome.verdict == "timeout":
        parts.append(f"timed out waiting for {blockers}")
    return "; ".join(parts)


def _format_ms(ms: float | None) -> str:
    return "-" if ms is None else f"{ms:,.0f} ms"

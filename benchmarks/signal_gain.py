"""What each agent would gain if pages sent a stability signal, from the bundled corpus."""

from collections.abc import Iterator

from benchmarks.measurements import Measurement
from benchmarks.options import Options
from webmcp_harness import lab
from webmcp_harness._heuristics.registry import BUILT_IN
from webmcp_harness.heuristics import events as ev


def run_benchmark(_: Options) -> Iterator[Measurement]:
    # The sample sites send signals of their own.
    traces = [trace for trace in lab.load_corpus() if not _has_signal(trace)]
    models = [name for name, heuristic in BUILT_IN.items() if heuristic.model_of]
    names = [*models, "networkidle", "auto"]
    # These two respect the signal already.
    signal_names = [name if name in ("auto", "chromium") else f"{name}+signal" for name in names]
    before = lab.compare(traces, names)
    after = lab.compare(traces, signal_names, simulate_signal=True)
    scores_before = {score.name: score for score in before.heuristics}
    scores_after = {score.name: score for score in after.heuristics}
    yield Measurement("Corpus", f"{len(before.pages)} pages, {before.heuristics[0].runs} runs")
    for name, signal_name in zip(names, signal_names, strict=True):
        yield Measurement(
            f"`{name}`",
            f"{_format_score(scores_before[name])}; "
            f"with the signal {_format_score(scores_after[signal_name])}",
        )


def _has_signal(trace: lab.Trace) -> bool:
    return any(isinstance(event, ev.HoldOpened | ev.Declared) for event in trace.events)


def _format_score(score: lab.Score) -> str:
    low, high = score.complete_interval
    return (
        f"{score.complete / score.runs:.0%} complete ({low * 100:.0f}-{high:.0%}), mean wait "
        f"{'>' if score.unfinished else ''}{score.total_wait_ms / score.runs:,.0f} ms"
    )

"""The time that `compare` takes to score the bundled corpus, and to record pages."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.environment import COMMAND, run_timed
from benchmarks.measurements import Measurement, measure_duration_ms
from benchmarks.options import Options
from webmcp_harness import lab
from webmcp_harness._lab.corpus import CORPUS_PATH
from webmcp_harness.heuristics import events as ev


def run_benchmark(options: Options) -> Iterator[Measurement]:
    yield _measure_default_compare()
    yield _measure_recording(options.get_count(quick=2, full=30), options.seed or 0)
    with TemporaryDirectory() as directory:
        sizes = (500, 5000) if options.quick else (50_000, 500_000)
        yield _measure_scaling(Path(directory, "trace.jsonl"), sizes)


def _measure_default_compare() -> Measurement:
    seconds, output = run_timed(*COMMAND, "compare", "--json")
    result = json.loads(output)
    return Measurement(
        f"`compare`: {len(result['heuristics'])} heuristics on the corpus of "
        f"{len(result['pages'])} pages and {len(result['runs'])} runs "
        f"({CORPUS_PATH.stat().st_size / 1e6:.2f} MB)",
        f"{seconds:.1f} s",
        "under 10 s",
    )


def _measure_recording(page_count: int, seed: int) -> Measurement:
    arguments = "compare", "--generated", page_count, "--seed", seed, "--no-sandbox", "--json"
    seconds, output = run_timed(*COMMAND, *arguments)
    return Measurement(
        f"`compare --generated {page_count}`: {len(json.loads(output)['runs'])} runs",
        f"{seconds:.0f} s",
        "under 90 s for 30 pages",
    )


def _measure_scaling(file: Path, sizes: tuple[int, int]) -> Measurement:
    durations = []
    for size in sizes:
        lab.Trace(list(_generate_busy_events(size))).save(file)
        durations.append(measure_duration_ms(lambda: lab.compare([lab.Trace.load(file)])) / 1000)
    return Measurement(
        "Loading a trace of {:,} and of {:,} events, and scoring every heuristic".format(*sizes),
        "{:.1f} s and {:.1f} s".format(*durations),
        "linear",
    )


def _generate_busy_events(size: int) -> Iterator[ev.Event]:
    """Yield about `size` timer, request, DOM and tool events that block every heuristic."""
    yield ev.Watching(quiet=5000, timeout=size * 10)
    yield ev.WaitStarted(reason="goto", hold_timeout=size * 10)
    yield ev.DocumentOpened(doc=1, frame="main", url="https://a.test/", origin="https://a.test")
    yield ev.HoldOpened(doc=1, id=1, kind="meta")
    iteration_count = size // 6
    for id in range(1, iteration_count):
        t = id * 5
        yield ev.TaskStarted(t=t, doc=1, id=id, kind="timer", call_site=1, cause=id - 1, delay=4)
        yield ev.RequestStarted(t=t, id=id, url=f"https://a.test/{id}", kind="fetch")
        yield ev.TaskEnded(t=t + 4, doc=1, id=id)
        yield ev.RequestEnded(t=t + 4, id=id)
        yield ev.DomChanged(t=t + 4, doc=1, change="children")
        yield ev.ToolAdded(t=t + 4, doc=1, id=id, name=f"t{id % 1000}", description=f"{id}")
    for name in "firstContentfulPaint", "DOMContentLoaded", "load":
        yield ev.Milestone(t=iteration_count * 5, doc=1, name=name)
    yield ev.HoldClosed(t=iteration_count * 5, doc=1, id=1)
    yield ev.Declared(t=iteration_count * 5, doc=1)
    yield ev.WaitEnded(t=iteration_count * 5 + 5000, verdict="inferred")

"""The heuristics lab: record a page once, then score any heuristic on the trace."""

from ._lab.actions import Call, Click, Fill
from ._lab.corpus import load_corpus
from ._lab.recorder import record
from ._lab.report import write_report, write_timeline
from ._lab.results import Comparison, Group, Outcome, PairedTest, Run, Score, Tally
from ._lab.scoring import compare
from ._trace.file import Trace

__all__ = [
    "Call",
    "Click",
    "Comparison",
    "Fill",
    "Group",
    "Outcome",
    "PairedTest",
    "Run",
    "Score",
    "Tally",
    "Trace",
    "compare",
    "load_corpus",
    "record",
    "write_report",
    "write_timeline",
]

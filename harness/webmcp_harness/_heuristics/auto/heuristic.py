"""Applies the rules to all unfinished work, and combines the rulings into a decision."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, NamedTuple

from ..._errors import UsageError
from ..._trace.tasks.task import TICK_KINDS
from ..base import Decision, FastForward, Heuristic, Ready, Waiting
from ..holds import HoldTracker
from .classification import ClassifiedTask
from .config import AutoConfig
from .rules import LOAD_RULES, RULE_NAMES, TASK_RULES
from .rules.loads import Load, find_loads
from .ruling import Risk, RuleContext, Ruling, apply_rules

_MAX_BLOCKERS = 8
_MAX_SUMMARY_LINES = 50
_CLOCK_TOLERANCE_MS = 50
"""Events reach Python late, so a due time is known only approximately."""


class _AbsentTool(NamedTuple):
    """A tool that a loop has removed, and is expected to register again."""

    name: str

    def describe(self) -> str:
        return f"the re-registration of {self.name}"


_Subject = ClassifiedTask | Load | _AbsentTool


class Auto(Heuristic):
    """Decides from open holds, then from the rules. Its parameters are those of `AutoConfig`."""

    config_class = AutoConfig

    def __init__(self, **parameters: Any) -> None:
        self.config = AutoConfig(**parameters)
        self._holds = HoldTracker()
        if self.config.disable not in ("", *RULE_NAMES):
            names = ", ".join(RULE_NAMES)
            raise UsageError(f"disable must be one of {names}, not {self.config.disable!r}")

    def decide(self, now: float) -> Decision:
        if hold_decision := self._holds.check(self.page, self.wait, now):
            return hold_decision
        if not self.page.main:
            return Waiting(["a document"])
        context = RuleContext(self.config, self.page, self.wait)
        awaited: list[tuple[_Subject, Ruling]] = []
        ignored: list[tuple[_Subject, Ruling]] = []
        can_advance = context.fast_forward_left > 0
        for subject, ruling in self._apply_rules(context):
            if now >= ruling.until:
                ignored.append((subject, ruling))
                continue
            awaited.append((subject, ruling))
            can_advance &= _waits_for_clock(subject)
            if len(awaited) >= _MAX_BLOCKERS and not can_advance:
                break

        blockers = [subject.describe() for subject, _ in awaited[:_MAX_BLOCKERS]]
        timed_out = _summarize(entry for entry in ignored if entry[1].risk is Risk.HIGH)
        if can_advance and not timed_out:
            fast_forward = self._plan_fast_forward(awaited, ignored, now)
            if fast_forward:
                return Waiting(blockers or ["the page's timers"], fast_forward=fast_forward)
        if awaited:
            wake_at = min(ruling.until for _, ruling in awaited)
            return Waiting(blockers, wake_at if wake_at < inf else None)

        timed_out += self._holds.describe_expired(self.page)
        is_declared = self.page.tasks.is_signal_current
        return Ready(
            "timeout" if timed_out else "declared" if is_declared else "inferred",
            ignored=_summarize(entry for entry in ignored if entry[1].risk is not Risk.HIGH),
            blockers=timed_out,
            pending=_summarize(entry for entry in ignored if entry[1].risk is Risk.POSSIBLE),
        )

    def _apply_rules(self, context: RuleContext) -> Iterator[tuple[_Subject, Ruling]]:
        for load in find_loads(self.page):
            yield load, apply_rules(LOAD_RULES, load, context)
        for document in self.page.tasks.documents.values():
            # The newest task is the likeliest to be awaited.
            for task in reversed(document.pending.values()):
                subject = ClassifiedTask(task, document, self.config)
                yield subject, apply_rules(TASK_RULES, subject, context)
            for name, removed_at in document.absent_tools.items():
                until = removed_at + self.config.max_loop_ms
                yield _AbsentTool(name), Ruling(until, Risk.POSSIBLE, "it did not happen")

    def _plan_fast_forward(
        self,
        awaited: list[tuple[_Subject, Ruling]],
        ignored: list[tuple[_Subject, Ruling]],
        now: float,
    ) -> FastForward | None:
        """Plan to advance the document with the earliest timer that may change the tools."""
        graph = self.page.tasks
        limit = self.wait.fast_forward
        due_times: dict[int, float] = {}
        first_run_times: dict[int, float] = {}
        for subject, ruling in (*awaited, *ignored):
            if not isinstance(subject, ClassifiedTask) or not _waits_for_clock(subject):
                continue
            task, document, document_id = subject.task, subject.document, subject.event.doc
            due = max(subject.due_at - now, 0) + document.skipped_in_wait
            is_known_idle = max(task.step, graph.wait_step) < document.clock_idle_step
            if ruling.risk is Risk.NONE or due > limit or is_known_idle:
                continue
            due_times[document_id] = min(due, due_times.get(document_id, inf))
            if not task.repeats:
                first_run_times[document_id] = min(due, first_run_times.get(document_id, inf))
        if not due_times:
            return None

        document = graph.documents[min(due_times, key=due_times.__getitem__)]
        document_id = document.opened.doc
        # Its clock must not pass another document's next timer, which could send it a message.
        first_run_times.pop(document_id, None)
        limit = min(limit, min(first_run_times.values(), default=inf) + _CLOCK_TOLERANCE_MS)
        return FastForward(
            document_id,
            duration=limit - document.skipped_in_wait,
            is_last=limit == self.wait.fast_forward,
            last_task_id=document.last_task_id,
            ignored_call_sites=[
                subject.event.call_site
                for subject, ruling in ignored
                if isinstance(subject, ClassifiedTask) and subject.document is document
                if ruling.until == -inf and not _waits_for_clock(subject)
            ],
        )


def _waits_for_clock(subject: _Subject) -> bool:
    if isinstance(subject, ClassifiedTask):
        return subject.event.kind in TICK_KINDS
    return isinstance(subject, _AbsentTool)


def _summarize(entries: Iterable[tuple[_Subject, Ruling]]) -> list[str]:
    counts = Counter(
        f"{subject.describe()}: {ruling.reason} [{ruling.rule or 'absent-tool'}]"
        for subject, ruling in entries
        if not (isinstance(subject, ClassifiedTask) and subject.event.kind == "polyfill")
    )
    lines = [line if count == 1 else f"{line} ({count} times)" for line, count in counts.items()]
    if len(lines) > _MAX_SUMMARY_LINES:
        lines[_MAX_SUMMARY_LINES:] = [f"and {len(lines) - _MAX_SUMMARY_LINES} more"]
    return lines

"""Draws one run's timeline, with what each heuristic waited for and when it listed the tools."""

import json
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..._utils.text import join_truncated
from ..formatting import format_outcome
from ..replay import BlockedInterval
from ..results import Comparison, Outcome, Run
from .lanes import Lanes
from .markup import create_element
from .timeline import Window, draw_row, draw_timeline

_MAX_SEGMENTS = 20
_MAX_BLOCKERS = 3
_INCIDENTAL_WAIT_MS = 25


def draw_filters(comparison: Comparison) -> Element:
    """Return the controls with which report.js filters the runs."""

    def draw_select(label: str, name: str, default: str, values: Iterable[str]) -> Element:
        options = [create_element("option", default, value="")]
        options += (create_element("option", value, value=value) for value in values)
        select = create_element("select", options, name=name)
        return create_element("label", [create_element("span", label), select])

    names = (score.name for score in comparison.heuristics)
    pages = dict.fromkeys(run.page for run in comparison.runs)
    controls = [
        draw_select("Lost by", "heuristic", "(no filter)", names),
        draw_select("Page", "page", "(all)", pages),
        create_element("output"),
    ]
    return create_element("form.filters", controls)


def draw_run(run: Run, *, expanded: bool) -> Element:
    """Return `run` as a `<details>` element, which is open if `expanded`."""
    step, window = run.step, _get_window(run)
    outcomes = sorted(run.outcomes, key=lambda outcome: (bool(outcome.error), outcome.looked_ms))
    lanes = Lanes([*step.before, *step.events])
    del lanes.rows["Waits"]
    if outcomes:
        rows = (_draw_outcome(outcome, step.wait.t, window) for outcome in outcomes)
        header = create_element("section.outcomes", [create_element("h3", "Heuristics"), *rows])
        settled_line = create_element("span.settled", style=window.format_position(step.settled_at))
        timeline = draw_timeline(lanes, window, [header], [settled_line])
    else:
        timeline = draw_timeline(lanes, window)

    complete = sum(outcome.complete for outcome in outcomes)
    text = f"final tools at {run.settled_ms:,.0f} ms; {complete} of {len(outcomes)} complete"
    text += f"; in question: {run.caveat}" if run.caveat else ""
    summary = [
        create_element("b", run.title),
        create_element("span", f"not scored: {run.unscored}" if run.unscored else text),
    ]
    details = create_element(
        "details.card.run",
        [create_element("summary", summary), timeline],
        data_page=run.page,
        data_lost_by=json.dumps([item.heuristic for item in outcomes if item.status == "early"]),
    )
    if expanded:
        details.set("open", "")
    return details


def _get_window(run: Run) -> Window:
    """Return the time range to draw. The initial view omits the idle period at its end."""
    step = run.step
    start, end = step.call.t if step.call else step.wait.t, step.events[-1].t
    list_times = (
        step.wait.t + outcome.looked_ms
        for outcome in run.outcomes
        if outcome.verdict != "timeout" and not outcome.unscored
    )
    if run.unscored or step.observation:
        return Window(start, end, end)
    return Window(start, end, min(max([step.settled_at, *list_times]), end))


def _draw_outcome(outcome: Outcome, start: float, window: Window) -> Element:
    listed_at = start + outcome.looked_ms
    track = list(_draw_segments(outcome, start, window))
    text = format_outcome(outcome)
    if outcome.status in ("complete", "early"):
        position = window.format_position(listed_at)
        track.append(create_element("b", style=position, title=f"{outcome.looked_ms:,.0f} ms"))
        if outcome.verdict != "timeout" and (blockers := _describe_last_wait(outcome, start)):
            text += f"; waited for {blockers}"
    row = draw_row(outcome.heuristic, track)
    row.append(create_element("div.note", text, title=text))
    timed_out = outcome.complete and outcome.verdict == "timeout"
    row.set("class", f"row {'timeout' if timed_out else outcome.status}")
    return row


def _describe_last_wait(outcome: Outcome, start: float) -> str:
    """Return the blockers shortly before the end. The very last ones are often incidental."""
    cutoff = start + outcome.ready_ms - _INCIDENTAL_WAIT_MS
    earlier = [interval for interval in outcome.intervals if interval.start <= cutoff]
    intervals = earlier or outcome.intervals
    return _format_blockers(intervals[-1]) if intervals else ""


def _draw_segments(outcome: Outcome, start: float, window: Window) -> Iterator[Element]:
    """Yield the longest intervals of the wait, each extended over the short ones that follow it."""
    end = start + outcome.ready_ms
    intervals = outcome.intervals
    if not intervals:
        yield create_element("i", style=window.format_position(start, end))
        return
    end_times = [*(interval.start for interval in intervals[1:]), end]
    by_duration = sorted(
        range(len(intervals)), key=lambda index: intervals[index].start - end_times[index]
    )
    kept = [intervals[index] for index in sorted(by_duration[:_MAX_SEGMENTS])]
    bounds = [start, *(interval.start for interval in kept[1:]), end]
    for index, interval in enumerate(kept):
        position = window.format_position(bounds[index], bounds[index + 1])
        title = _format_blockers(interval)
        yield create_element("i", style=position, title=title)


def _format_blockers(interval: BlockedInterval) -> str:
    return join_truncated(list(map(str, interval.blockers)), _MAX_BLOCKERS)

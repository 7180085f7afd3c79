"""Draws lanes on a time axis. style.css positions each element from its times."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf
from xml.etree.ElementTree import Element

from .lanes import Lanes, Rows, Span
from .markup import create_element

_MAX_ROWS = 60
_RESOLUTION = 1000
"""Spans less than 1/`_RESOLUTION` of the window apart are merged."""
_MARGIN = 1.04


@dataclass(frozen=True)
class Window:
    """The time range of a trace that is drawn."""

    start: float
    end: float
    initial_end: float
    """The end of the range that is visible before any zoom."""

    @property
    def length(self) -> float:
        return max(self.end - self.start, 1) * _MARGIN

    def format_position(self, start: float, end: float | None = None) -> str:
        """Return the CSS properties of an element from `start` to `end`."""
        start_ms = max(start - self.start, 0)
        end_ms = start_ms if end is None else min(end - self.start, self.length)
        return f"--from:{start_ms:.1f};--to:{end_ms:.1f}"


def draw_timeline(
    lanes: Lanes, window: Window, header: Iterable[Element] = (), overlay: Iterable[Element] = ()
) -> Element:
    """Draw the part of `lanes` inside `window`, below `header` and behind `overlay`."""
    sections = (_draw_lane(name, rows, window) for name, rows in lanes.rows.items())
    non_empty = (lane for lane in sections if len(lane) > 1)
    initial_length = max(window.initial_end - window.start, 1) * _MARGIN
    return create_element(
        "div.timeline",
        [create_element("div.axis"), create_element("div.overlay", overlay), *header, *non_empty],
        style=f"--start:0;--length:{initial_length:.1f}",
        data_length=f"{window.length:.1f}",
    )


def draw_row(label: str, track: Iterable[Element]) -> Element:
    """Return a row with `label` on the left and the elements of `track` on the time axis."""
    return create_element(
        "div.row",
        [create_element("div.label", label, title=label), create_element("div.track", track)],
    )


def _draw_lane(name: str, rows: Rows, window: Window) -> Element:
    visible = {
        label: visible_spans
        for label, spans in rows.items()
        if (
            visible_spans := [
                span for span in spans if span.end >= window.start and span.start <= window.end
            ]
        )
    }
    lane = create_element(f"section.{name.lower()}", [create_element("h3", name)])
    for label, spans in list(visible.items())[:_MAX_ROWS]:
        bars = (_draw_span(span, window) for span in _merge_spans(spans, window))
        lane.append(draw_row(label if len(spans) == 1 else f"{label} ({len(spans):,})", bars))
    if len(visible) > _MAX_ROWS:
        lane.append(
            create_element("p.more", f"and {len(visible) - _MAX_ROWS:,} more rows, not drawn")
        )
    return lane


def _merge_spans(spans: list[Span], window: Window) -> Iterator[Span]:
    merged = spans[0]
    for span in spans[1:]:
        if span.start - merged.end < window.length / _RESOLUTION:
            merged = Span(
                merged.start, max(merged.end, span.end), "several", merged.failed or span.failed
            )
        else:
            yield merged
            merged = span
    yield merged


def _draw_span(span: Span, window: Window) -> Element:
    time_range = f"{span.start - window.start:,.0f} ms"
    if span.end > span.start:
        time_range += " onwards" if span.end == inf else f" to {span.end - window.start:,.0f} ms"
    kind = "moment" if span.end == span.start else "failed" if span.failed else "bar"
    title = f"{time_range}: {span.note}" if span.note else time_range
    return create_element(
        f"i.{kind}", style=window.format_position(span.start, span.end), title=title
    )

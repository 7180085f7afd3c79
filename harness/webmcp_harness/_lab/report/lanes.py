"""Groups a trace's events into the lanes, rows and spans of a timeline."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import inf

from ..._heuristics.holds import describe_hold
from ..._trace import events as ev
from ..._utils.urls import get_origin, sanitize_url

LANES = ("Waits", "Page", "Calls", "Tools", "Holds", "Requests", "Tasks", "Notices")
_MILESTONES = ("DOMContentLoaded", "load")
_CALL_END_EVENTS = ("toolcomplete", "toolerror", "toolcancel")
_MAX_NOTE_LENGTH = 200


@dataclass(slots=True)
class Span:
    """One bar or marker of a timeline."""

    start: float
    end: float = inf
    """Equal to `start` for an instantaneous event."""
    note: str = ""
    failed: bool = False


Rows = dict[str, list[Span]]
"""Spans by label, so that all iterations of a loop share a row."""


class Lanes:
    """The spans of `events`, in `rows` by lane name."""

    def __init__(self, events: Iterable[ev.Event]) -> None:
        self.rows: dict[str, Rows] = {lane: {} for lane in LANES}
        self._open_spans: dict[int, dict[Hashable, Span]] = {}
        self._call_site_locations: dict[tuple[int, int], str] = {}
        self._origin = ""
        for event in events:
            self._add_browser_event(event)
            self._add_page_event(event)

    def _add_browser_event(self, event: ev.Event) -> None:
        match event:
            case ev.WaitStarted():
                self._start_span(event, "wait", "Waits", f"after {event.reason}")
            case ev.WaitEnded():
                self._end_span(
                    event, "wait", event.verdict or "", failed=event.verdict == "timeout"
                )
            case ev.NavigationStarted(main=True):
                self._origin = self._origin or get_origin(event.url)
            case ev.DocumentOpened() if event.url not in ("", "about:blank"):
                kind = "frame" if event.parent else "document"
                self._start_span(
                    event, "document", "Page", f"{kind} {self._shorten_urls(event.url)}"
                )
            case ev.DocumentClosed():
                for span in self._open_spans.pop(event.doc, {}).values():
                    span.end = event.t
            case ev.Milestone() if event.name in _MILESTONES:
                if "document" in self._open_spans.get(event.doc, ()):
                    self._add_marker(event, "Page", event.name)
            case ev.UrlChanged():
                self._add_marker(event, "Page", f"route {self._shorten_urls(event.url)}")
            case ev.RequestStarted():
                label = f"{event.kind} {self._shorten_urls(event.url)}"
                self._start_span(event, ("request", event.id), "Requests", label)
            case ev.RequestEnded():
                self._end_span(event, ("request", event.id), failed=event.failed)

    def _add_page_event(self, event: ev.Event) -> None:
        match event:
            case ev.ToolAdded():
                self._start_span(event, ("tool", event.id), "Tools", event.name, event.description)
            case ev.ToolRemoved():
                self._end_span(event, ("tool", event.id))
            case ev.HoldOpened():
                self._start_span(
                    event, ("hold", event.id), "Holds", self._shorten_urls(describe_hold(event))
                )
            case ev.HoldClosed():
                self._end_span(event, ("hold", event.id))
            case ev.Declared():
                self._add_marker(event, "Holds", "declared stable")
            case ev.CallSite(stack=[frame, *_]):
                file = sanitize_url(frame.url).rpartition("/")[2]
                self._call_site_locations[event.doc, event.id] = f"{file or 'page'}:{frame.line}"
            case ev.TaskStarted():
                location = self._call_site_locations.get((event.doc, event.call_site), "")
                label = " ".join(
                    filter(None, (event.kind, self._shorten_urls(event.label), location))
                )
                note = f"due in {event.delay:g} ms" if event.delay else ""
                self._start_span(event, ("task", event.id), "Tasks", label, note)
            case ev.TaskEnded():
                self._end_span(event, ("task", event.id), failed=event.outcome == "failed")
            case ev.Lifecycle(name="toolwillexecute"):
                self._start_span(
                    event, event.call_id, "Calls", event.tool_name, event.arguments or ""
                )
            case ev.Lifecycle() if event.name in _CALL_END_EVENTS:
                note = event.error.name if event.error else event.result or event.name
                self._end_span(event, event.call_id, note, failed=event.name != "toolcomplete")
            case ev.Input():
                self._add_marker(event, "Calls", f"input: {event.name}")
            case ev.Marked():
                self._add_marker(event, "Waits", f"mark: {event.name}")
            case ev.DomChanged():
                self._add_marker(event, "Page", "DOM changes")
            case ev.Notice():
                self._add_marker(
                    event, "Notices", f"{event.code} {self._shorten_urls(event.detail)}"
                )

    def _start_span(
        self, event: ev.Event, key: Hashable, lane: str, label: str, note: str = ""
    ) -> None:
        span = Span(event.t, note=note[:_MAX_NOTE_LENGTH])
        self._open_spans.setdefault(event.doc, {})[key] = span
        self.rows[lane].setdefault(label, []).append(span)

    def _end_span(
        self, event: ev.Event, key: Hashable, note: str = "", failed: bool = False
    ) -> None:
        if span := self._open_spans.get(event.doc, {}).pop(key, None):
            span.end, span.failed = event.t, failed
            span.note = " → ".join(filter(None, (span.note, note[:_MAX_NOTE_LENGTH])))

    def _add_marker(self, event: ev.Event, lane: str, label: str) -> None:
        self.rows[lane].setdefault(label, []).append(Span(event.t, event.t))

    def _shorten_urls(self, text: str) -> str:
        """Sanitize the URLs in `text`, and remove the page's own origin from them."""
        return (
            sanitize_url(text).replace(f"{self._origin}/", "/")
            if self._origin
            else sanitize_url(text)
        )

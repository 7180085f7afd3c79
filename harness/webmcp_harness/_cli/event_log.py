"""Prints one line per navigation, registration, hold, notice and call, for `watch`."""

import json

import msgspec

from .._heuristics.holds import describe_hold
from .._models import Snapshot
from .._trace import events as ev
from .._utils.text import format_single_line
from .._utils.urls import sanitize_url
from .output import Span, format_line, format_summary, print_lines

_MAX_VALUE_LENGTH = 200


class EventLog:
    def __init__(self, *, as_json: bool, verbose: bool) -> None:
        self._as_json = as_json
        self._verbose = verbose
        self._holds: dict[tuple[int, int], ev.HoldOpened] = {}
        self._started_at: float | None = None

    def print_event(self, event: ev.Event) -> None:
        self._started_at = event.t if self._started_at is None else self._started_at
        if not (spans := self._format_event(event)):
            return
        if self._as_json:
            print(json.dumps({"formatVersion": 1, **msgspec.to_builtins(event)}), flush=True)
        else:
            print_lines(format_line((f"{event.t - self._started_at:8,.0f} ms  ", "dim"), *spans))

    def print_snapshot(self, snapshot: Snapshot) -> None:
        if self._as_json:
            print(json.dumps({"type": "snapshot", **snapshot.to_dict()}), flush=True)
        else:
            print_lines(*format_summary(snapshot, verbose=self._verbose))

    def _format_event(self, event: ev.Event) -> list[Span]:
        match event:
            case ev.DocumentOpened() if event.url != "about:blank":
                return [("frame " if event.parent else "page ", "bold"), sanitize_url(event.url)]
            case ev.UrlChanged():
                return [("route ", "bold"), sanitize_url(event.url)]
            case ev.ToolAdded():
                return [(f"+ {event.name}", "green"), (f"  {_truncate(event.description)}", "dim")]
            case ev.ToolRemoved():
                return [(f"- {event.name}", "red")]
            case ev.HoldOpened():
                self._holds[event.doc, event.id] = event
                return [("hold ", "yellow"), describe_hold(event)]
            case ev.HoldClosed() if hold := self._holds.pop((event.doc, event.id), None):
                return [
                    ("release ", "yellow"),
                    f"{describe_hold(hold)} after {event.t - hold.t:,.0f} ms",
                ]
            case ev.Declared():
                return [("the page declares its tools stable", "green")]
            case ev.Notice():
                return [(f"{event.code} ", "bold yellow"), _truncate(event.detail)]
            case ev.Lifecycle():
                detail = event.arguments or event.result or event.message or ""
                detail = event.error.message if event.error else detail
                return [
                    (f"{event.name} ", "cyan"),
                    event.tool_name,
                    (f"  {_truncate(detail)}", "dim"),
                ]
        return []


def _truncate(text: str) -> str:
    return format_single_line(text[:_MAX_VALUE_LENGTH]) + (
        "…" if len(text) > _MAX_VALUE_LENGTH else ""
    )

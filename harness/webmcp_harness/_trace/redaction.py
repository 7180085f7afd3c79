"""Applies the package's redaction to each field of a trace's events."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from .._utils.redaction import get_error_name, redact_dialog, redact_error, redact_text
from .._utils.urls import sanitize_url
from . import events as ev

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SOURCE_POSITION = re.compile(r"(?::\d{1,7}){0,2}\Z")


def redact(events: Iterable[ev.Event], *, values: bool) -> list[ev.Event]:
    """Return redacted copies of `events`. Call values and error text are kept only if `values`."""
    redactor = _EventRedactor()
    return [redactor.redact_struct(event if values else _remove_values(event)) for event in events]


def _remove_values(event: ev.Event) -> ev.Event:
    match event:
        case ev.Lifecycle(error=error):
            thrown = error and ev.Thrown(get_error_name(error.name))
            cleared = dict.fromkeys(("arguments", "agent_info", "result", "message"))
            return replace(event, error=thrown, **cleared)
        case ev.Marked(error=str(message)):
            return replace(event, error=get_error_name(message.partition(":")[0]))
        case ev.CallEffect():
            return replace(event, detail="")
        case ev.Notice(code="page-error"):
            return replace(event, detail=redact_error(event.detail))
        case ev.Notice(code="dialog"):
            return replace(event, detail=redact_dialog(event.detail))
    return event


class _EventRedactor:
    """Replaces each query with a serial number, because heuristics compare URLs for equality."""

    def __init__(self) -> None:
        self._serial_numbers: dict[str, int] = {}
        redact_url = cache(self._redact_url)
        self._redact_text = cache(lambda text: redact_text(text, redact_url))
        self._redactors_by_field: dict[str, Callable[[str], str]] = {
            **dict.fromkeys(("url", "frame_url", "unreachable_url", "label"), redact_url),
            **dict.fromkeys(("arguments", "agent_info", "result"), self._redact_json),
            **dict.fromkeys(("input_schema", "output_schema"), self._redact_json),
            "source": self._redact_source,
        }

    def redact_struct(self, struct: Any) -> Any:
        changes = {}
        for name in struct.__struct_fields__:
            value = getattr(struct, name)
            if isinstance(value, str | tuple | Struct):
                redacted = self._redact_field(name, value)
                if redacted != value:
                    changes[name] = redacted
        return replace(struct, **changes) if changes else struct

    def _redact_field(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            return self._redactors_by_field.get(name, self._redact_text)(value)
        if isinstance(value, ev.StackFrame):
            return ev.StackFrame(*map(self._redact_field, value._fields, value, strict=True))
        if isinstance(value, tuple):
            return tuple(self._redact_field(name, item) for item in value)
        return self.redact_struct(value) if isinstance(value, Struct) else value

    def _redact_url(self, url: str) -> str:
        sanitized = sanitize_url(url)
        if sanitized.endswith(":…"):
            return sanitized.removesuffix("…") + self._get_placeholder(url)
        query = url.partition("#")[0].partition("?")[2]
        return f"{sanitized}?{self._get_placeholder(query)}" if query else sanitized

    def _redact_source(self, source: str) -> str:
        url = _SOURCE_POSITION.sub("", source)
        return self._redact_url(url) + source.removeprefix(url)

    def _redact_json(self, text: str) -> str:
        return _JSON_STRING.sub(self._redact_json_string, text)

    def _redact_json_string(self, match: re.Match[str]) -> str:
        try:
            text = json.loads(match[0])
        except ValueError:
            return '""'
        redacted = self._redact_text(text)
        return match[0] if redacted == text else json.dumps(redacted)

    def _get_placeholder(self, secret: str) -> str:
        return f"~{self._serial_numbers.setdefault(secret, len(self._serial_numbers) + 1)}"

"""Reads and writes traces: a header line, then one event per line. See docs/lab.md."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, get_args

import msgspec

from .._errors import UsageError
from .._utils.files import AnyPath, read_bytes, write_file
from . import events as ev
from .redaction import redact

FORMAT_VERSION = 1
MAX_TRACE_EVENTS = 1_000_000
_FORMAT = "webmcp-trace"
_DECODER = msgspec.json.Decoder(ev.AnyEvent)
_KNOWN_TYPES = [event_type.__struct_config__.tag for event_type in get_args(ev.AnyEvent)]


@dataclass(frozen=True)
class Trace:
    """The events of one page. They are unredacted in memory, and redacted when written."""

    events: Sequence[ev.Event] = field(repr=False)
    path: str | None = None
    """The file that the trace was loaded from."""
    warnings: Sequence[str] = ()
    """Recoverable errors in that file, such as truncation."""

    def copy_redacted(self, values: bool = False) -> Self:
        """Return a copy without URL credentials, query values and fragments.

        Call arguments and results are removed too, unless `values` is true.
        """
        return replace(self, events=redact(self.events, values=values))

    def save(self, path: AnyPath, values: bool = False) -> None:
        """Write the redacted trace to `path`. If `values` is true, call values are kept."""
        header = {"format": _FORMAT, "formatVersion": FORMAT_VERSION, "events": len(self.events)}
        lines = [header, *msgspec.to_builtins(self.copy_redacted(values).events)]
        # msgspec's encoder rejects lone surrogates.
        encode = json.JSONEncoder(separators=(",", ":")).encode
        write_file(path, (f"{encode(line)}\n" for line in lines))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Read the trace at `path`. Raises `UsageError` if it is invalid or its format is newer."""
        return cls.parse(read_bytes(Path(path)), path)

    @classmethod
    def parse(cls, data: bytes, path: AnyPath) -> Self:
        """Like `load`, for the content `data` of the file at `path`."""
        header, *lines = data.decode(json.detect_encoding(data), "replace").strip().split("\n")
        expected_count = _read_header(header, path)
        if len(lines) > 2 * MAX_TRACE_EVENTS or expected_count > MAX_TRACE_EVENTS:
            raise UsageError(f"{path} is past the limit of {MAX_TRACE_EVENTS:,} events.")
        parsed = list(_read_events(lines, path))
        events = [event for event in parsed if event]
        warnings = []
        if len(parsed) < expected_count:
            warnings.append(
                f"{path} is cut off: read {len(parsed):,} of {expected_count:,} events."
            )
        if unknown_count := len(parsed) - len(events):
            warnings.append(f"{path} has events of unknown types: skipped {unknown_count:,}.")
        return cls(events, str(path), warnings)


def _read_header(line: str, path: AnyPath) -> int:
    """Validate the header in `line`, and return its event count."""
    try:
        header = json.loads(line)
    except ValueError, RecursionError:
        header = None
    match header:
        case {"format": name, "formatVersion": int(version)} if name == _FORMAT:
            if version > FORMAT_VERSION:
                raise UsageError(
                    f"{path} has the newer trace format {version}, and this version reads up to "
                    f"{FORMAT_VERSION}: upgrade webmcp-harness."
                )
            if isinstance(count := header.get("events"), int):
                return count
    raise UsageError(f"{path} is not a trace: its first line is not a trace's header.")


def _read_events(lines: list[str], path: AnyPath) -> Iterator[ev.Event | None]:
    """Parse `lines`, yielding None for an unknown event type.

    An invalid last line is treated as truncation.
    """
    for line_number, line in enumerate(lines, start=2):
        try:
            if line.strip():
                yield _read_event(line)
        except (ValueError, RecursionError) as error:
            if line_number <= len(lines):
                raise UsageError(
                    f"Line {line_number} of {path} is not an event: {error}."
                ) from None


def _read_event(line: str) -> ev.Event | None:
    event: ev.Event | None
    try:
        event = _DECODER.decode(line)
    except ValueError:
        # The line may be valid JSON with a lone surrogate or an unknown event type.
        fields = json.loads(line)
        is_unknown_type = isinstance(fields, dict) and fields.get("type") not in (
            None,
            *_KNOWN_TYPES,
        )
        event = None if is_unknown_type else msgspec.convert(fields, ev.AnyEvent)
    return event

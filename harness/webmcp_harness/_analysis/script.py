"""The text of a script or an HTML document, and positions in it."""

import re
from bisect import bisect_left
from functools import cached_property

from .._trace.events import StackFrame
lazy from .syntax import Location, locate, parse_program
lazy from .tool_paths import find_registering_names

_WEBMCP_NAME = re.compile(r"modelContext|toolManager|registerTool|inputSchema:|toolname")
_APPLICATION_RADIUS = 16_000
"""Bundlers keep modules whole, so code this close to a WebMCP name is the application's."""
_MAX_PARSED_LENGTH = 100_000
_FUNCTION_EXCERPT_LENGTH = 8_000
_SCRIPT_START = re.compile(r"<script\b[^>]*>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"</script\b", re.IGNORECASE)


class Script:
    def __init__(self, text: str, *, is_html: bool = False) -> None:
        self.text = text
        self._is_html = is_html

    @cached_property
    def webmcp_offsets(self) -> list[int]:
        return [match.start() for match in _WEBMCP_NAME.finditer(self.text)]

    @cached_property
    def registering_names(self) -> set[str]:
        """The names of its functions that call `registerTool`. Empty for a large script."""
        if len(self.text) > _MAX_PARSED_LENGTH:
            return set()
        offsets = (match.start() for match in re.finditer("registerTool", self.text))
        return {
            name
            for start, end in set(map(self._get_code_range, offsets))
            for name in find_registering_names(parse_program(self.text[start:end]))
        }

    def is_application_code(self, frame: StackFrame) -> bool:
        """Whether `frame` is in a small script, or near a mention of WebMCP in a large one."""
        offset = self.get_offset(frame.line, frame.column)
        start, end = self._get_code_range(offset)
        if end - start <= 2 * _APPLICATION_RADIUS:
            return True
        offsets = self.webmcp_offsets
        index = bisect_left(offsets, offset - _APPLICATION_RADIUS)
        return index < len(offsets) and offsets[index] <= offset + _APPLICATION_RADIUS

    def locate(self, frame: StackFrame) -> Location | None:
        """Parse the script, or only the function of `frame` if the script is large."""
        offset = self.get_offset(frame.line, frame.column)
        start, end = self._get_code_range(offset)
        if end - start > _MAX_PARSED_LENGTH:
            start = max(start, self.get_offset(frame.function_line, frame.function_column))
            end = min(end, start + _FUNCTION_EXCERPT_LENGTH)
        return locate(self.text[start:end], offset - start) if start <= offset < end else None

    def get_offset(self, line: int, column: int) -> int:
        """Convert V8's position, which counts from 1 and in UTF-16 units."""
        if not 0 < line <= len(self._line_offsets):
            return len(self.text)
        start = self._line_offsets[line - 1]
        prefix = self.text[start : start + max(column - 1, 0)]
        if prefix.isascii():
            return start + len(prefix)
        units = prefix.encode("utf-16-le", "surrogatepass")[: 2 * (column - 1)]
        return start + len(units.decode("utf-16-le", "surrogatepass"))

    @cached_property
    def _line_offsets(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def _get_code_range(self, offset: int) -> tuple[int, int]:
        if not self._is_html:
            return 0, len(self.text)
        start = 0
        while tag := _SCRIPT_START.search(self.text, start, offset):
            closing = _SCRIPT_END.search(self.text, tag.end())
            start = closing.start() if closing else len(self.text)
            if offset < start:
                return tag.end(), start
        return offset, offset

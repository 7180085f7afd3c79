"""Looks up positions in a source map: https://tc39.es/ecma426/"""

import re
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

_BASE64_VALUES = {
    digit: value for value, digit in enumerate(f"{ascii_uppercase}{ascii_lowercase}{digits}+/")
}
_CONTINUATION_BIT = 32
_PATH_PREFIX = re.compile(r"^(?:(?!https?:)[\w+.-]+://[^/]*)?(?:\.{0,2}/)*")
"""A bundler's scheme and namespace, and the path from its output directory to the project."""


class Position(NamedTuple):
    """`line` and `column` count from 1."""

    file: str
    line: int
    column: int


def find_original_position(source_map: Any, line: int, column: int) -> Position | None:
    """Return the origin of a generated position, or None if `source_map` does not give one."""
    try:
        return _search_map(source_map, line - 1, column - 1)
    except LookupError, TypeError, ValueError, AttributeError:
        return None


def _search_map(source_map: Any, line: int, column: int) -> Position | None:
    if "sections" in source_map:
        for section in reversed(source_map["sections"]):
            start_line, start_column = section["offset"]["line"], section["offset"]["column"]
            if (start_line, start_column) <= (line, column):
                column -= start_column if line == start_line else 0
                return _search_map(section["map"], line - start_line, column)
        return None

    match = None
    source_index = original_line = original_column = 0
    for index, group in enumerate(source_map["mappings"].split(";", line + 1)[: line + 1]):
        generated_column = 0
        for segment in filter(None, group.split(",")):
            column_delta, *deltas = _decode_vlq(segment)
            generated_column += column_delta
            if index == line and generated_column > column:
                break
            if deltas:
                source_index += deltas[0]
                original_line += deltas[1]
                original_column += deltas[2]
            if index == line:
                match = (source_index, original_line, original_column) if deltas else None
    if not match:
        return None
    parts = (source_map.get("sourceRoot") or "").removesuffix("/"), source_map["sources"][match[0]]
    return Position(_PATH_PREFIX.sub("", "/".join(filter(None, parts))), match[1] + 1, match[2] + 1)


def _decode_vlq(segment: str) -> Iterator[int]:
    value = shift = 0
    for character in segment:
        digit = _BASE64_VALUES[character]
        value |= (digit % _CONTINUATION_BIT) << shift
        shift += 5
        if shift > 35:
            raise ValueError("A VLQ value has more than 32 bits.")
        if digit < _CONTINUATION_BIT:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0

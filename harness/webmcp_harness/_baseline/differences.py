"""Describes how a page's tools differ from those in a baseline."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .._models import Model
from .compatibility import find_breakages
from .records import ToolRecord, sort_records

_ABSENT = object()
_MAX_EXCERPT_LENGTH = 160


class Difference(Model):
    tool: str
    lines: list[str]
    """One for each changed value."""
    breakages: list[str]
    """Why a caller that was written for the baseline's tool may now fail."""

    def format_lines(self) -> list[str]:
        return [*self.lines, *(f"! {self.tool} breaks callers: {why}" for why in self.breakages)]


def find_differences(expected: list[ToolRecord], actual: list[ToolRecord]) -> Iterator[Difference]:
    """Yield one difference for each tool that was added, removed or changed."""
    expected_by_name, actual_by_name = _group_by_name(expected), _group_by_name(actual)
    for name in sorted(expected_by_name.keys() | actual_by_name.keys()):
        old, new = expected_by_name[name], actual_by_name[name]
        breakages: list[str] = []
        if not old:
            lines = [f"+ {name} was added"]
        elif not new:
            lines, breakages = [f"- {name} was removed"], ["it no longer exists"]
        elif len(old) != len(new):
            lines = [f"~ {name} changed: the frames that have it: {len(old)} -> {len(new)}"]
            breakages = ["its name is now ambiguous"] if len(old) == 1 else []
        else:
            lines = []
            for pair in zip(old, new, strict=True):
                lines += (f"~ {name} changed: {change}" for change in _describe_changes(*pair, ""))
                breakages += find_breakages(*pair) if lines else ()
        if lines:
            yield Difference(tool=name, lines=lines, breakages=breakages)


def describe_differences(expected: list[ToolRecord], actual: list[ToolRecord]) -> list[str]:
    """Return one line for each added tool, removed tool, changed value and breakage."""
    return [line for change in find_differences(expected, actual) for line in change.format_lines()]


def _group_by_name(records: list[ToolRecord]) -> defaultdict[str, list[ToolRecord]]:
    groups = defaultdict(list)
    for record in sort_records(records):
        groups[record["name"]].append(record)
    return groups


def _describe_changes(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            child_path = f"{path}.{key}" if path else key
            yield from _describe_changes(old.get(key, _ABSENT), new.get(key, _ABSENT), child_path)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from _describe_changes(old_item, new_item, f"{path}[{index}]")
    # In Python, True == 1.
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{path}: {' -> '.join(_format_excerpts(old, new))}"


def _format_excerpts(*values: Any) -> Iterator[str]:
    """Format two values as JSON. Long ones are truncated around their first difference."""
    texts = [
        "(absent)" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
        for value in values
    ]
    start = 0
    if max(map(len, texts)) > _MAX_EXCERPT_LENGTH:
        pairs = enumerate(zip(*texts, strict=False))
        first_difference = next((index for index, (old, new) in pairs if old != new), 0)
        start = max(first_difference - _MAX_EXCERPT_LENGTH // 4, 0)
    end = start + _MAX_EXCERPT_LENGTH
    for text in texts:
        yield ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")

"""Parses and serializes the JSON exchanged with the page, within depth and length limits."""

import json
from typing import Any

from .._errors import LimitError, UsageError

MAX_DEPTH = 200
MAX_LENGTH = 64 * 2**20


def parse_json(text: str | None) -> Any:
    """Parse `text`. Raises `LimitError` if it is invalid or nested deeper than `MAX_DEPTH`."""
    if text is None:
        return None
    depth_message = f"nested more than {MAX_DEPTH} levels deep"
    try:
        value = json.loads(text)
    except RecursionError:
        raise LimitError(depth_message) from None
    except ValueError:
        raise LimitError("not JSON") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and is_deeper_than(value, MAX_DEPTH):
        raise LimitError(depth_message)
    return value


def parse_json_or_none(text: str | None) -> Any:
    """Parse `text`, or return None where `parse_json` would raise."""
    try:
        return parse_json(text)
    except LimitError:
        return None


def serialize_json(value: object, label: str) -> str:
    """Return `value` as JSON. `label` names it in error messages."""
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"The {label} cannot be sent as JSON: {error}.") from None
    if len(text) > MAX_LENGTH:
        raise LimitError(f"The {label} are past the limit of {MAX_LENGTH:,} characters of JSON.")
    return text


def is_deeper_than(value: object, depth: int) -> bool:
    """Whether `value` has more than `depth` levels of nested containers."""
    level: list[Any] = [[value]]
    for _ in range(depth + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True

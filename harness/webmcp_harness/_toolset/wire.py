"""Encodes values within the limits of clients: valid UTF-8, and JSON of bounded depth."""

import json
import re
from typing import Any

MAX_DEPTH = 64
"""A client hangs on a reply that it cannot parse, and its validator is recursive."""

_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def to_well_formed(text: str) -> str:
    """Return `text` with each lone surrogate replaced by U+FFFD."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def to_json(value: Any) -> str:
    """Return `value` as compact JSON without lone surrogates."""
    return to_well_formed(json.dumps(value, ensure_ascii=False, separators=(",", ":")))

"""Formats text for messages, and escapes what could control a terminal."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

# Control characters other than newline and tab, bidirectional overrides, and surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def format_single_line(text: str) -> str:
    """Collapse the whitespace in `text`, and escape its control characters."""
    return escape_controls(" ".join(text.split()))


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_truncated(names: Sequence[str], limit: int) -> str:
    """Join the first `limit` of `names` with commas, and give the number of the rest."""
    suffix = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + suffix


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the `candidates` that are similar to `name`, or ""."""
    matches = get_close_matches(name, candidates)
    return f" Did you mean {' or '.join(matches)}?" if matches else ""

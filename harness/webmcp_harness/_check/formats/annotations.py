"""Formats findings as the workflow commands of GitHub Actions."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..._utils.text import escape_controls, join_truncated
from ..report import Report
from .groups import group_findings

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_RELATIVE_POSITION = re.compile(r"(\w[\w./@-]{0,200}):(\d+):(\d+)")
_MAX_LISTED_PAGES = 3


def format_annotations(report: Report) -> Iterator[str]:
    for finding, pages in group_findings(report):
        properties = {"title": finding.heading}
        # GitHub shows the annotation in the diff if a source map names a file of the checkout.
        position = _RELATIVE_POSITION.fullmatch(finding.source or "")
        if position and ".." not in position[1] and Path(position[1]).is_file():
            properties |= {"file": position[1], "line": position[2], "col": position[3]}
        header = ",".join(f"{name}={_escape(value, '%\n:,')}" for name, value in properties.items())
        message = f"{finding.format_body()}\non {join_truncated(pages, _MAX_LISTED_PAGES)}"
        yield f"::{_COMMANDS[finding.severity]} {header}::{_escape(message, '%\n')}"


def _escape(text: str, reserved: str) -> str:
    return escape_controls(text).translate({ord(char): f"%{ord(char):02X}" for char in reserved})

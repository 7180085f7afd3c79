"""Formats a report as Markdown, for a pull request's comment or a job's summary."""

import re

from ..._utils.text import escape_controls, format_single_line, join_truncated
from ..report import Report
from .groups import format_totals, group_findings

_MAX_LISTED_PAGES = 5
_MAX_LENGTH = 60_000
"""GitHub rejects a comment of more than 65,536 characters."""


def format_markdown(report: Report, title: str) -> str:
    """Text from a page appears only in code spans and code blocks, where no markup applies."""
    text = f"## {title}: {'passed' if report.ok else 'failed'}\n\n{format_totals(report)}.\n"
    groups = group_findings(report)
    for index, (finding, pages) in enumerate(groups):
        tool = f" in {_format_code_span(finding.tool)}" if finding.tool else ""
        locations = join_truncated(list(map(_format_code_span, pages)), _MAX_LISTED_PAGES)
        body = escape_controls(finding.format_body())
        fence, language = _get_fence(body, 3), "diff" if finding.code == "changed" else "text"
        section = (
            f"\n**{finding.severity.capitalize()}** `{finding.code}`{tool}, on {locations}\n\n"
            f"{fence}{language}\n{body}\n{fence}\n"
        )
        if len(text) + len(section) > _MAX_LENGTH:
            return f"{text}\nAnd {len(groups) - index:,} more.\n"
        text += section
    return text


def _format_code_span(text: str) -> str:
    fence = _get_fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{format_single_line(text)}{padding}{fence}"


def _get_fence(text: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `text`."""
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall(r"`+", text))])

"""Merges the findings that pages share, so that each is reported once."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..._utils.text import format_count
from ..report import Finding, PageReport, Report

SEVERITIES = ("error", "warning", "note")


class FindingGroup(NamedTuple):
    finding: Finding
    """As the first of `pages` has it."""
    pages: list[str]


def group_findings(report: Report) -> list[FindingGroup]:
    """Return the distinct findings of `report`, the most severe first."""
    groups: dict[object, FindingGroup] = {}
    for page in report.pages:
        for key, finding in iter_keyed_findings(page):
            groups.setdefault(key, FindingGroup(finding, [])).pages.append(page.url)
    return sorted(groups.values(), key=lambda group: SEVERITIES.index(group.finding.severity))


def iter_keyed_findings(page: PageReport) -> Iterator[tuple[object, Finding]]:
    """Yield each finding with a key that is equal across pages. `changed` is split by tool."""
    counts: Counter[object] = Counter()
    for finding in page.findings:
        if finding.code == "changed":
            for change in page.changes:
                message = "\n".join(change.format_lines())
                yield message, finding.model_copy(update={"tool": change.tool, "message": message})
        else:
            key = finding.code, finding.level, finding.tool, finding.summary
            counts[key] += 1
            yield (key, counts[key]), finding


def format_totals(report: Report) -> str:
    """Return, for example, "3 pages: 1 error, 2 warnings"."""
    counts = Counter(group.finding.severity for group in group_findings(report))
    totals = [
        format_count(counts[severity], severity) for severity in SEVERITIES if counts[severity]
    ]
    return f"{format_count(len(report.pages), 'page')}: {', '.join(totals) or 'no findings'}"

"""Writes a report as one HTML file: each tool with its pages and findings, and then the pages."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element

from ..._lab.report.markup import create_element, write_page
from ..._utils.text import escape_controls, format_count
from ..report import Report
from ..tool_index import IndexedTool
from .groups import SEVERITIES, FindingGroup, format_totals, group_findings

_HINT_LABELS = {
    "readOnlyHint": "read-only",
    "consequentialHint": "consequential",
    "untrustedContentHint": "untrusted content",
}


def write_html_report(path: Path, report: Report, title: str, tools: Sequence[IndexedTool]) -> None:
    groups = group_findings(report)
    cards = [(tool, [group for group in groups if _is_about(group, tool)]) for tool in tools]
    cards.sort(key=lambda card: _get_rank(card[1]))
    assigned = {id(group) for _, tool_groups in cards for group in tool_groups}
    page_groups = [group for group in groups if id(group) not in assigned]
    call_count = sum(sum(page.call_counts.values()) for page in report.pages)
    calls = f", {format_count(call_count, 'call')}" if call_count else ""
    totals = f"{format_count(len(tools), 'tool')}{calls}, {report.duration_ms / 1000:.1f} s."
    body = [
        create_element("style", (files(__package__) / "report.css").read_text(encoding="utf-8")),
        create_element(
            "p.totals",
            [_create_status(report.ok), _create_text("span", f"{format_totals(report)}. {totals}")],
        ),
    ]
    if page_groups:
        findings = [_create_finding(group, ()) for group in page_groups]
        body += create_element("h2", "Findings about pages"), create_element("div.card", findings)
    body.append(create_element("h2", "Tools"))
    body += (_create_tool_card(tool, tool_groups, report) for tool, tool_groups in cards)
    body += create_element("h2", "Pages"), create_element("div.card", [_create_page_table(report)])
    write_page(path, title, body, has_script=False)


def _is_about(group: FindingGroup, tool: IndexedTool) -> bool:
    return group.finding.tool == tool.record["name"] and not set(group.pages).isdisjoint(tool.pages)


def _get_rank(groups: Sequence[FindingGroup]) -> int:
    ranks = (SEVERITIES.index(group.finding.severity) for group in groups)
    return min(ranks, default=len(SEVERITIES))


def _create_text(name: str, text: str) -> Element:
    return create_element(name, escape_controls(text))


def _create_status(is_ok: bool) -> Element:
    return create_element("b.badge.is-ok", "passed") if is_ok else _create_badge("error", "failed")


def _create_badge(severity: str, text: str) -> Element:
    return create_element(f"b.badge.is-{severity}", text)


def _create_tool_card(tool: IndexedTool, groups: Sequence[FindingGroup], report: Report) -> Element:
    record, pages = tool.record, set(tool.pages)
    labels = [_HINT_LABELS.get(hint, hint) for hint in record.get("annotations", ())]
    labels += ["form"] if record["kind"] == "form" else []
    counts = (page.call_counts.get(record["name"], 0) for page in report.pages if page.url in pages)
    labels += [format_count(count, "call")] if (count := sum(counts)) else []
    heading = [_create_text("code", record["name"]), _create_text("span", " · ".join(labels))]
    urls = sorted(pages)
    page_list = _create_text("span", f"on {urls[0]}")
    if len(urls) > 1:
        page_list = _create_details(f"on {len(urls):,} pages", _create_text("pre", "\n".join(urls)))
    definition = _create_text("pre", json.dumps(record, indent=2, ensure_ascii=False))
    severity = (*SEVERITIES, "ok")[_get_rank(groups)]
    return create_element(
        f"section.card.tool.is-{severity}",
        [
            create_element("h3", heading),
            _create_text("p", record["description"]),
            *(_create_finding(group, tool.pages) for group in groups),
            create_element("footer", [page_list, _create_details("Definition", definition)]),
        ],
    )


def _create_details(summary: str, content: Element) -> Element:
    return create_element("details", [create_element("summary", summary), content])


def _create_finding(group: FindingGroup, tool_pages: Sequence[str]) -> Element:
    finding = group.finding

    def iter_lines() -> Iterator[Element]:
        yield _create_text("div.message", finding.message)
        if finding.source:
            yield _create_text("div.location", f"at {finding.source}")
        if set(group.pages) != set(tool_pages):
            yield _create_text("div.location", f"on {', '.join(group.pages)}")
        if finding.reproduce:
            yield _create_text("pre.command", finding.reproduce)

    label = [_create_badge(finding.severity, finding.severity), _create_text("code", finding.code)]
    return create_element(
        "div.finding", [create_element("div", label), create_element("div", iter_lines())]
    )


def _create_page_table(report: Report) -> Element:
    names = "Page", "Result", "Verdict", "Tools", "Findings", "Time"
    rows = [create_element("tr", [create_element("th", name) for name in names])]
    for page in report.pages:
        values = page.verdict or "", len(page.tools), len(page.findings)
        cells = [
            _create_text("td", page.url),
            create_element("td", [_create_status(page.ok)]),
            *(create_element("td", str(value)) for value in values),
            create_element("td", f"{page.duration_ms / 1000:.1f} s"),
        ]
        rows.append(create_element("tr", cells))
    return create_element("table.pages", rows)

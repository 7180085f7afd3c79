"""Formats the report of an audit as JSON, with one entry for each distinct finding."""

import json

from ..report import Report
from .groups import group_findings

_PAGE_KEYS = ("url", "ok", "verdict", "tools", "pending", "callCounts", "durationMs")


def format_audit_json(report: Report) -> str:
    findings = [
        finding.to_dict() | {"level": finding.severity, "page": pages[0], "pages": pages}
        for finding, pages in group_findings(report)
    ]
    pages = [page.to_dict() for page in report.pages]
    document = report.to_dict() | {
        "pages": [{key: page[key] for key in _PAGE_KEYS} for page in pages],
        "findings": findings,
    }
    del document["updated"]
    return json.dumps(document, indent=2)

"""Formats a report as JUnit XML, with one test case per page."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..._utils.text import escape_controls
from ..report import Finding, PageReport, Report


def format_junit(report: Report, title: str) -> str:
    cases = list(map(_create_test_case, report.pages))
    totals = {
        "name": title,
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "time": _format_seconds(report.duration_ms),
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals).extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _create_test_case(page: PageReport) -> Element:
    time = _format_seconds(page.duration_ms)
    case = Element("testcase", classname="webmcp", name=_escape_for_xml(page.url), time=time)
    if failing := [finding for finding in page.findings if finding.is_failing]:
        tag = "error" if all(finding.level == "error" for finding in failing) else "failure"
        summary = _escape_for_xml(failing[0].summary)
        element = SubElement(case, tag, type=failing[0].code, message=summary)
        element.text = _escape_for_xml("\n".join(map(_format_finding, failing)))
    output = [_format_finding(finding) for finding in page.findings if not finding.is_failing]
    output += (f"pending: {task}" for task in page.pending)
    if output:
        SubElement(case, "system-out").text = _escape_for_xml("\n".join(output))
    return case


def _format_finding(finding: Finding) -> str:
    return f"{finding.heading}: {finding.format_body()}"


def _escape_for_xml(text: str) -> str:
    """XML forbids control characters, surrogates, U+FFFE and U+FFFF, even as references."""
    return escape_controls(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")


def _format_seconds(duration_ms: float) -> str:
    return f"{duration_ms / 1000:.3f}"

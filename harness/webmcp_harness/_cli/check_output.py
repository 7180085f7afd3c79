"""Prints the progress and the results of `check` and `audit`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from rich.text import Text
lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
)
lazy from rich.table import Column

from .._check import Finding, PageReport, Report
from .._check.findings import CHANGED_SUMMARY
from .._check.formats.groups import (
    SEVERITIES,
    format_totals,
    iter_keyed_findings,
)
from .._utils.text import escape_controls, format_count, format_single_line, join_truncated
from .output import format_line, format_unawaited, print_lines

_SEVERITY_COLORS = {"error": "red", "warning": "yellow", "note": "cyan"}
_MAX_LISTED_NAMES = 10


class RunProgress:
    """Prints each page's report, unless `quiet`, above `bar`."""

    def __init__(
        self, bar: Progress | None, page_count: int, *, quiet: bool, verbose: bool
    ) -> None:
        self._bar, self._page_count, self._quiet, self._verbose = bar, page_count, quiet, verbose
        self._printed_keys: set[object] = set()
        if bar:
            self._task = bar.add_task("Loading", total=page_count)

    def add_pages(self, count: int) -> None:
        self._page_count += count
        if self._bar:
            self._bar.update(self._task, total=self._page_count)

    def set_status(self, status: str) -> None:
        if self._bar:
            self._bar.update(self._task, description=format_single_line(status))

    def add_page_report(self, page: PageReport) -> None:
        # The bar is hidden meanwhile, because stdout may be the same terminal.
        if self._bar:
            self._bar.stop()
        if not self._quiet:
            print_lines(*self._format_page(page))
        if self._bar:
            self._bar.update(self._task, advance=1, description="Loading")
            self._bar.start()

    def _format_page(self, page: PageReport) -> Iterator[Text]:
        details = [format_count(len(page.tools), "tool"), page.verdict] if page.verdict else []
        details += (
            [format_count(count, "call")] if (count := sum(page.call_counts.values())) else []
        )
        # A masked URL is hard to recognize without its position in the list.
        details += [page.listed_at] if "~" in page.url else []
        status = ("ok  ", "green") if page.ok else ("FAIL", "bold red")
        suffix = f"  {', '.join(details)}" if details else ""
        yield format_line(status, " ", (page.url, "bold"), (suffix, "dim"))
        repeated_tools: dict[str, None] = {}
        findings: list[Finding] = []
        for key, finding in iter_keyed_findings(page):
            if finding.tool and key in self._printed_keys:
                repeated_tools[finding.tool] = None
            else:
                self._printed_keys |= {key} if finding.tool else set()
                findings.append(finding)
        for finding in sorted(
            _merge_changes(findings), key=lambda finding: SEVERITIES.index(finding.severity)
        ):
            yield from _format_finding(finding)
        if repeated_tools:
            names = join_truncated(list(repeated_tools), _MAX_LISTED_NAMES)
            yield format_line((f"as reported above: {names}", "dim"), indent=5)
        yield from format_unawaited(page.pending, page.ignored if self._verbose else (), indent=5)


@contextmanager
def show_run_progress(page_count: int, *, quiet: bool, verbose: bool) -> Iterator[RunProgress]:
    bar = _create_progress_bar() if sys.stderr.isatty() else None
    with bar or nullcontext():
        yield RunProgress(bar, page_count, quiet=quiet, verbose=verbose)


def print_check_summary(report: Report, baseline_to_update: Path | None) -> None:
    failed_count = sum(not page.ok for page in report.pages)
    warning_count = report.count_findings("warning")
    totals = f"{format_count(len(report.pages), 'page')} in {report.duration_ms / 1000:.1f} s: "
    outcome = (
        (f"{failed_count:,} failed", "bold red") if failed_count else ("all passed", "bold green")
    )
    warnings = f", {format_count(warning_count, 'warning')}" if warning_count else ""
    print_lines(format_line(), format_line(totals, outcome, (warnings, "yellow")))
    _print_skipped_count(report)
    if path := baseline_to_update:
        print_lines(format_line(f"Wrote {path}" if report.updated else f"{path} was not written"))


def print_audit_summary(report: Report) -> None:
    names = {name for page in report.pages for name in page.tools}
    called_names = {name for page in report.pages for name in page.call_counts}
    call_count = sum(sum(page.call_counts.values()) for page in report.pages)
    calls = (
        f"{format_count(call_count, 'call')} to {len(called_names):,} of "
        f"{format_count(len(names), 'tool')} in {report.duration_ms / 1000:.1f} s."
    )
    hint = (
        " Only read-only tools are called: add others with --tools." if names - called_names else ""
    )
    totals = format_totals(report), "bold green" if report.ok else "bold red"
    print_lines(format_line(), format_line(totals), format_line(calls, (hint, "dim")))
    _print_skipped_count(report)


def _merge_changes(findings: list[Finding]) -> list[Finding]:
    """Put the baseline differences of all tools under one heading."""
    changes = [finding for finding in findings if finding.code == "changed"]
    message = "\n".join([CHANGED_SUMMARY, *(finding.message for finding in changes)])
    merged = [first.model_copy(update={"tool": None, "message": message}) for first in changes[:1]]
    return [finding for finding in findings if finding.code != "changed"] + merged


def _format_finding(finding: Finding) -> Iterator[Text]:
    summary, *body = finding.model_copy(update={"reproduce": None}).format_body().split("\n")
    # A colour alone would be lost in a log.
    label = f"{finding.severity} " if finding.tool else ""
    heading = f"{label}{finding.heading}: ", _SEVERITY_COLORS[finding.severity]
    yield format_line(heading, summary, indent=5)
    yield from (format_line(line, indent=7) for line in body)
    if finding.reproduce:
        # It is not wrapped, so that it can be copied.
        yield Text(f"       $ {escape_controls(finding.reproduce)}", "dim")


def _print_skipped_count(report: Report) -> None:
    if report.skipped_count:
        pages = format_count(report.skipped_count, "more page")
        print_lines(format_line((f"The crawl found {pages}: raise --max-pages.", "yellow")))


def _create_progress_bar() -> Progress:
    status = TextColumn(
        "{task.description}", "dim", markup=False, table_column=Column(no_wrap=True, ratio=1)
    )
    return Progress(
        BarColumn(20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        status,
        console=Console(stderr=True),
        expand=True,
        transient=True,
        redirect_stdout=False,
    )

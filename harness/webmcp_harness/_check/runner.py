"""Checks pages concurrently, and updates the baseline."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from .._audit.finding import Silencer
from .._baseline import Baseline, Difference, ToolRecord, create_records, find_differences
from .._errors import BrowserError, DownloadError, LimitError, PageError
from .._utils.redaction import redact_text
from .._utils.urls import mask_url
from ..async_api import Observer
from . import findings
from .report import Finding, Level, PageReport, PageTarget, Report
from .tool_index import ToolIndex
from .visit import Visit, visit_page
lazy from .crawler import Crawler


@dataclass(kw_only=True)
class CheckRunner:
    open_observer: Callable[[str], AbstractAsyncContextManager[Observer]]
    """Provides an observer on a blank page that is set up to visit the given URL."""
    on_page_report: Callable[[PageReport], None]
    on_pages_found: Callable[[int], None]
    """Receives the number of pages that a crawl has added."""
    heuristic: str
    timeout: float
    is_fast_forwarded: bool
    """Whether the observers run the page's timers before they list its tools."""
    strict: bool
    """Treat warnings as failures."""
    keep_values: bool
    """Keep the text of errors and dialogs in the report."""
    silencer: Silencer
    crawler: Crawler | None = None
    baseline: Baseline | None = None
    update: bool = False
    """Write the baseline if every page passes, instead of failing on differences."""
    tool_index: ToolIndex | None = None
    _updated_entries: dict[str, list[ToolRecord]] = field(default_factory=dict, init=False)
    _visited_keys: set[str] = field(default_factory=set, init=False)

    async def check_pages(self, targets: Sequence[PageTarget], concurrency: int) -> Report:
        """Check `targets`, at most `concurrency` at a time. The report keeps their order."""
        started_at = monotonic()
        pages = await map_concurrently(self._check_page, targets, concurrency)
        while self.crawler and (targets := self.crawler.get_next_targets(targets)):
            self.on_pages_found(len(targets))
            pages += await map_concurrently(self._check_page, targets, concurrency)
        if self.crawler and (added := self._apply_options(self._check_crawl(self.crawler, pages))):
            pages[0] = pages[0].model_copy(update={"findings": [*pages[0].findings, *added]})
            self.on_page_report(pages[0])
        report = Report(
            pages=pages,
            duration_ms=_get_elapsed_ms(started_at),
            skipped_count=self.crawler.skipped_count if self.crawler else 0,
        )
        if self.baseline and self.update and report.ok:
            self.baseline.update(self._updated_entries)
            return report.model_copy(update={"updated": True})
        return report

    def _check_crawl(self, crawler: Crawler, pages: Sequence[PageReport]) -> Iterator[Finding]:
        """Yield the findings about the crawl as a whole."""
        if all(page.ok and not page.tools for page in pages):
            yield Finding(level="failure", code="no-tools", message="No page has tools.")
        if self.baseline and not crawler.skipped_count:
            yield from findings.check_all_visited(self.baseline, self._visited_keys)

    async def _examine_page(
        self, observer: Observer, target: PageTarget, visit: Visit, report: PageReport
    ) -> PageReport:
        """Return `report` with what a subclass finds while the page is still open."""
        return report

    async def _check_page(self, target: PageTarget) -> PageReport:
        started_at = monotonic()
        report = PageReport(
            url=mask_url(target.url), listed_at=target.listed_at, duration_ms=0, findings=[]
        )
        if self.baseline:
            self._visited_keys.add(self.baseline.get_key(target.url))
        try:
            async with self.open_observer(target.url) as observer:
                report = await self._visit_target(observer, target, report)
        except (PageError, BrowserError, LimitError) as error:
            is_expected = target.is_crawled and isinstance(error, DownloadError)
            level: Level = "note" if is_expected else "error"
            finding = Finding(level=level, code="not-checked", message=redact_text(str(error)))
            report = report.model_copy(update={"findings": [finding]})
        update = {
            "duration_ms": _get_elapsed_ms(started_at),
            "findings": self._apply_options(report.findings),
        }
        report = report.model_copy(update=update)
        self.on_page_report(report)
        return report

    async def _visit_target(
        self, observer: Observer, target: PageTarget, report: PageReport
    ) -> PageReport:
        key = self.baseline.get_key(target.url) if self.baseline else ""
        expected = self.baseline.pages.get(key) if self.baseline else None
        visit = await visit_page(
            observer,
            target.url,
            heuristic=self.heuristic,
            timeout=self.timeout,
            expected_names=[record["name"] for record in expected or ()],
            require_complete=self.update,
        )
        is_optional = target.is_crawled and not expected
        if is_optional and (dead_end := list(findings.check_crawled_page(visit, target))):
            return report.model_copy(update={"findings": dead_end})
        if self.crawler:
            await self.crawler.collect_links(observer.page, target)
        snapshot = visit.snapshot
        actual = create_records(snapshot) if self.baseline or self.tool_index else []
        if self.tool_index:
            self.tool_index.add_page(report.url, actual)
        changes: list[Difference] = []
        update: dict[str, Any] = {
            "verdict": snapshot.verdict,
            "tools": [tool.name for tool in snapshot.tools],
            "blockers": list(map(redact_text, snapshot.blockers)),
            "pending": list(map(redact_text, snapshot.pending)),
            "ignored": list(map(redact_text, snapshot.ignored)),
            "findings": list(self._collect_findings(visit, key, expected, actual, changes)),
            "changes": changes,
        }
        return await self._examine_page(observer, target, visit, report.model_copy(update=update))

    def _collect_findings(
        self,
        visit: Visit,
        key: str,
        expected: list[ToolRecord] | None,
        actual: list[ToolRecord],
        changes: list[Difference],
    ) -> Iterator[Finding]:
        """Yield the findings of `visit`, and append its baseline differences to `changes`."""
        snapshot = visit.snapshot
        is_comparable = findings.is_comparable(snapshot)
        changes_baseline = self.update and is_comparable and actual != expected
        # Most pages that a crawl finds have no tools, and the baseline need not list them.
        is_exempt = bool(self.crawler) and not (expected or snapshot.tools)
        yield from findings.check_redirect(
            visit, changes_baseline=changes_baseline and not is_exempt
        )
        yield from findings.check_snapshot(snapshot, keep_values=self.keep_values)
        if self.update and not self.is_fast_forwarded:
            yield from findings.check_nothing_pending(snapshot)
        yield from findings.check_late_registrations(visit.late_registrations)
        if is_exempt or not is_comparable or (changes_baseline and visit.may_be_login_page):
            return
        yield from findings.check_has_tools(snapshot, expected, update=self.update)
        if self.baseline:
            changes += find_differences(expected, actual) if expected is not None else ()
            yield from findings.check_against_baseline(expected, changes, update=self.update)
        if self.update and self._updated_entries.setdefault(key, actual) != actual:
            message = f"Another host's {key} has other tools: give each site its own baseline."
            yield Finding(level="failure", code="clash", message=message)

    def _apply_options(self, found: Iterable[Finding]) -> list[Finding]:
        """Drop the silenced findings, and promote warnings if `strict`."""
        return [
            finding.model_copy(update={"level": "failure"})
            if self.strict and finding.level == "warning"
            else finding
            for finding in found
            if not self.silencer.is_silenced(finding.code, finding.tool)
        ]


async def map_concurrently[Item, Result](
    function: Callable[[Item], Awaitable[Result]], items: Sequence[Item], concurrency: int
) -> list[Result]:
    """Return the results of `function` in the order of `items`. An exception cancels the rest."""
    queue = enumerate(items)
    results: dict[int, Result] = {}

    async def run_worker() -> None:
        for index, item in queue:
            results[index] = await function(item)

    workers = [asyncio.create_task(run_worker()) for _ in items[:concurrency]]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
    return [results[index] for index in range(len(items))]


def _get_elapsed_ms(started_at: float) -> float:
    return round((monotonic() - started_at) * 1000, 1)

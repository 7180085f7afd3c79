"""The steps that `check` and `audit` share: listing pages, running, and writing reports."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import typer

from .._audit.finding import Silencer
from .._check import CheckRunner, Report
from .._check.tool_index import ToolIndex
from .._errors import UsageError
from .._utils.files import check_writable, write_file
from .browser import open_browser
from .check_output import RunProgress, show_run_progress
from .exit_codes import ExitCode
from .page_list import list_pages, select_shard
from .session import open_page
from .settings import Settings
from .site_options import SiteOptions
from .targets import get_file_paths
lazy from .._check.crawler import Crawler
lazy from .._check.formats.annotations import format_annotations
lazy from .._check.formats.html import write_html_report
lazy from .._check.formats.junit import format_junit
lazy from .._check.formats.markdown import format_markdown


class SiteRun:
    def __init__(self, command: str, settings: Settings, options: SiteOptions) -> None:
        self._title = f"webmcp-observe {command}"
        self._options = options
        self.settings = settings.enable_fast_forward()
        if options.crawl and options.shard != "1/1":
            raise UsageError("--shard cannot split a crawl: list the pages with --urls FILE.")
        pages = list_pages(options.arguments or [], options.urls, options.base_url)
        self._pages = select_shard(pages, options.shard)
        self._tool_index = ToolIndex() if options.html else None

    def check_output_paths(self, baseline: Path | None = None, *, update: bool = False) -> None:
        """Fail before the run if an output cannot be written, or would overwrite another file."""
        options = self._options
        used = get_file_paths(page.url for page in self._pages)
        used += filter(None, (options.urls, self.settings.storage_state, self.settings.config))
        if baseline and update:
            check_writable(baseline, used)
        used += [baseline] if baseline else []
        for path in filter(None, (options.junit, options.markdown, options.html)):
            check_writable(path, used)
            used.append(path)

    def run_pages(
        self, create_runner: Callable[[RunProgress, dict[str, Any]], CheckRunner]
    ) -> Report:
        """`create_runner` gets the keyword arguments that every `CheckRunner` takes."""
        options, settings = self._options, self.settings

        async def run_in_browser(progress: RunProgress) -> Report:
            async with open_browser(settings) as browser:
                headers = settings.access.headers
                arguments = {
                    "open_observer": partial(open_page, browser, settings),
                    "on_page_report": progress.add_page_report,
                    "on_pages_found": progress.add_pages,
                    "heuristic": options.heuristic,
                    "timeout": settings.timeout,
                    "is_fast_forwarded": bool(settings.fast_forward),
                    "strict": options.strict,
                    "keep_values": options.record_values,
                    "silencer": Silencer(options.ignore or ()),
                    "crawler": Crawler(self._pages, options.max_pages, headers)
                    if options.crawl
                    else None,
                    "tool_index": self._tool_index,
                }
                runner = create_runner(progress, arguments)
                return await runner.check_pages(self._pages, options.jobs)

        page_count = len(self._pages)
        with show_run_progress(
            page_count, quiet=options.as_json, verbose=settings.verbose
        ) as progress:
            return asyncio.run(run_in_browser(progress))

    def finish(self, report: Report) -> None:
        """Write the requested reports, and exit with the code of the gravest finding."""
        options = self._options
        if options.annotations:
            for line in format_annotations(report):
                print(line, file=sys.stderr if options.as_json else sys.stdout)
        if options.junit:
            write_file(options.junit, [format_junit(report, self._title)])
        if options.markdown:
            write_file(options.markdown, [format_markdown(report, self._title)])
        if options.html and self._tool_index:
            write_html_report(options.html, report, self._title, self._tool_index.get_tools())
        if report.count_findings("failure"):
            raise typer.Exit(ExitCode.FAILED)
        if not report.ok:
            has_error = report.count_findings("error")
            raise typer.Exit(ExitCode.NO_PAGE if has_error else ExitCode.TIMEOUT)

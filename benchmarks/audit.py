"""The rate of generated calls, and what `audit` reports on sites with and without faults."""

import json
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.apps import FRAMEWORK_APPS, PRODUCTION_APPS
from benchmarks.environment import COMMAND, LOOPBACK_ONLY_FLAG, SAMPLE_PATHS, serve_in_subprocess
from benchmarks.measurements import Measurement
from benchmarks.options import Options
from webmcp_fixtures.samples import app as sample_app
from webmcp_fixtures.server import Reply
from webmcp_harness import launch_options

_NO_ERROR_TARGET = "no error"
_PAGE = """<!doctype html><script>
document.modelContext.registerTool({
  name: "search_items",
  description: "Finds items by name.",
  inputSchema: {
    type: "object",
    properties: {query: {type: "string"}, limit: {type: "integer", minimum: 1, maximum: 100}},
    required: ["query"],
  },
  outputSchema: {type: "object", required: ["query"]},
  annotations: {readOnlyHint: true},
  execute: (input) => input,
});
</script>"""


def run_benchmark(options: Options) -> Iterator[Measurement]:
    yield _measure_call_rate(options.get_count(quick=200, full=1000))
    with serve_in_subprocess(sample_app) as server:
        site_options = ("--calls=5",) if options.quick else ("--crawl", "--races")
        for name, target in ("faulty", "every planted fault"), ("fixed", "no finding"):
            url = server.get_url(f"/travel/{name}/")
            yield _measure_site(f"the {name} travel site", target, url, *site_options)
        yield _measure_site(
            "the other sample sites", _NO_ERROR_TARGET, *map(server.get_url, SAMPLE_PATHS)
        )
    for app in (
        options.select_apps((*PRODUCTION_APPS, *FRAMEWORK_APPS))
        if options.app_names or not options.quick
        else ()
    ):
        with app.serve() as url:
            # The production apps mark no tool as read-only.
            selection = ["--tools=*"] if app in PRODUCTION_APPS else []
            yield _measure_site(app.name, _NO_ERROR_TARGET, url, *selection)


def _run_audit(*arguments: str) -> tuple[float, dict[str, Any]]:
    """Return the duration of the whole process in seconds, and its report."""
    with TemporaryDirectory() as directory:
        # The command has no option for a browser's flags.
        browser = Path(directory, "browser")
        browser.write_text(
            f'#!/bin/sh\nexec {shlex.join([_find_browser(), LOOPBACK_ONLY_FLAG])} "$@"'
        )
        browser.chmod(0o700)
        command = [*COMMAND, "audit", "--no-sandbox", f"--browser={browser}", "--json", *arguments]
        started_at = perf_counter()
        process = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        return perf_counter() - started_at, json.loads(process.stdout)


@cache
def _find_browser() -> str:
    with sync_playwright() as playwright:
        return str(launch_options(playwright)["executable_path"])


def _count_calls(report: dict[str, Any]) -> int:
    return sum(sum(page["callCounts"].values()) for page in report["pages"])


def _measure_call_rate(input_count: int) -> Measurement:
    with serve_in_subprocess(lambda _: Reply(_PAGE)) as server:
        _, report = _run_audit(server.get_url(), f"--calls={input_count}")
    call_count, seconds = _count_calls(report), report["pages"][0]["durationMs"] / 1000
    return Measurement(
        "Generated calls to a quick tool, including the page's load and the generation of inputs",
        f"{call_count / seconds:,.0f} a second: {call_count:,} in {seconds:.1f} s",
        "at least 100 a second",
    )


def _measure_site(label: str, target: str, *arguments: str) -> Measurement:
    seconds, report = _run_audit(*arguments)
    counts = Counter(finding["level"] for finding in report["findings"])
    return Measurement(
        f"`audit` of {label}, whole process",
        f"{counts['error']} errors, {counts['warning']} warnings and {counts['note']} notes "
        f"from {_count_calls(report):,} calls, in {seconds:.1f} s",
        target,
    )

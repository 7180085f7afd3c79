"""The options that `check` and `audit` share."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .settings import AsJson, HeuristicName, RecordValues
lazy from .._audit.codes import AUDIT_CODES
lazy from .._audit.finding import Silencer
lazy from .._check.findings import CODES


def _validate_ignore(entries: list[str] | None) -> list[str] | None:
    if entries:
        Silencer(entries).check_codes(sorted(CODES | AUDIT_CODES))
    return entries


@dataclasses.dataclass(frozen=True)
class SiteOptions:
    arguments: Annotated[list[str] | None, Argument(metavar="URL...", show_default=False)] = None
    urls: Annotated[Path | None, Option(metavar="FILE", help="More URLs, one per line.")] = None
    base_url: Annotated[str | None, Option(metavar="URL", help="The base of relative URLs.")] = None
    crawl: Annotated[
        bool, Option("--crawl", help="Also follow same-origin links and the sitemap.")
    ] = False
    max_pages: Annotated[int, Option(min=1, metavar="N", help="The limit of a crawl.")] = 100
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False
    ignore: Annotated[
        list[str] | None,
        Option(
            metavar="CODE[:TOOL]", callback=_validate_ignore, help="Silence a finding. Repeatable."
        ),
    ] = None
    as_json: AsJson = False
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a summary.")] = None
    html: Annotated[
        Path | None, Option("--html", "--report", metavar="FILE", help="Write an HTML report.")
    ] = None
    annotations: Annotated[
        bool, Option(envvar="GITHUB_ACTIONS", help="Print GitHub annotations.")
    ] = False
    heuristic: HeuristicName = "auto"
    record_values: RecordValues = False
    jobs: Annotated[int, Option(min=1, metavar="N", help="How many pages at once.")] = 4
    shard: Annotated[str, Option(metavar="I/N", help="Check only part I of N.")] = "1/1"

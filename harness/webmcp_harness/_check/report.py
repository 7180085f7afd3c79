"""The results of a run."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field, computed_field

from .._audit.finding import BaseFinding
from .._baseline import Difference
from .._models import Model

Level = Literal["failure", "error", "timeout", "warning", "note"]
"""A page fails on `failure` (wrong tools), `error` (not loaded) and `timeout` (partial list)."""


@dataclass(frozen=True, slots=True)
class PageTarget:
    url: str = field(repr=False)
    listed_at: str
    """The argument, the line of a file or the link that lists `url`. It identifies a masked URL."""
    is_crawled: bool = False


class Finding(BaseFinding):
    level: Level

    @property
    def is_failing(self) -> bool:
        return self.level not in ("warning", "note")

    @property
    def severity(self) -> str:
        """`error` for each failing level."""
        return "error" if self.is_failing else self.level


class PageReport(Model):
    url: str
    """The URL as listed, masked."""
    listed_at: str
    """The argument or the line of a file that lists the URL."""
    verdict: str | None = None
    tools: list[str] = Field(default_factory=list)
    blockers: list[str] = Field(default_factory=list)
    """With the verdict `timeout`: the work that was still awaited."""
    pending: list[str] = Field(default_factory=list)
    """Unfinished work that was not awaited and could still register a tool."""
    ignored: list[str] = Field(default_factory=list)
    """All unfinished work that was not awaited."""
    changes: list[Difference] = Field(default_factory=list)
    """The content of the finding `changed`, by tool."""
    call_counts: dict[str, int] = Field(default_factory=dict)
    """How often an audit called each tool."""
    duration_ms: float
    findings: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not any(finding.is_failing for finding in self.findings)


class Report(Model):
    format_version: Literal[1] = 1
    pages: list[PageReport]
    duration_ms: float
    skipped_count: int = 0
    """The number of pages that a crawl found beyond its limit."""
    updated: bool = False
    """Whether the baseline was written."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(page.ok for page in self.pages)

    def count_findings(self, level: Level) -> int:
        return sum(finding.level == level for page in self.pages for finding in page.findings)

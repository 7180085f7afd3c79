"""Audits each page that a check has loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .._audit.auditor import Auditor
from .._audit.options import AuditConfig
from .._observer.facade import get_core
from .._utils.urls import get_origin
from ..async_api import Observer
from .races import RaceDetector
from .report import Finding, PageReport, PageTarget
from .runner import CheckRunner
from .visit import Visit


@dataclass(kw_only=True)
class AuditRunner(CheckRunner):
    config: AuditConfig
    headers: Mapping[str, str]
    """Sent with the requests for source maps to the origin of each target."""
    race_detector: RaceDetector | None
    on_status: Callable[[str], None]
    _audited_tools: set[str] = field(default_factory=set, init=False)

    async def _examine_page(
        self, observer: Observer, target: PageTarget, visit: Visit, report: PageReport
    ) -> PageReport:
        if (visit.snapshot.status or 0) >= 400:
            return report
        auditor = Auditor(
            get_core(observer),
            self.config,
            page_url=target.url,
            headers_by_origin={get_origin(target.url): self.headers},
            audited_tools=self._audited_tools,
            on_status=self.on_status,
        )
        # The lint reports an invalid schema too, with the name of its tool.
        findings = [finding for finding in report.findings if finding.code != "invalid-schema"]
        for finding in await auditor.audit_tools(visit.snapshot, is_page_discarded=True):
            # In a check, the level `error` means that the page could not be loaded.
            level = "failure" if finding.level == "error" else finding.level
            findings.append(Finding(**{**dict(finding), "level": level}))
        if self.race_detector:
            findings += await self.race_detector.find_races(target.url, visit)
        return report.model_copy(
            update={"findings": findings, "call_counts": dict(auditor.call_counts)}
        )

"""The audit of a page that a test has open."""

from collections.abc import Collection

from .._models import Snapshot
from .._observer.core import ObserverCore
from .auditor import Auditor
from .codes import AUDIT_CODES
from .finding import Finding, Silencer
from .options import AuditConfig

_REJECTED = "registration-rejected"


async def describe_audit_failures(
    core: ObserverCore,
    snapshot: Snapshot,
    config: AuditConfig,
    ignore: Collection[str],
    *,
    strict: bool,
) -> list[str]:
    """Return the lines of each error, and with `strict` of each warning."""
    silencer = Silencer(ignore)
    silencer.check_codes(sorted({*AUDIT_CODES, _REJECTED, "no-tools"}))
    auditor = Auditor(core, config, page_url=snapshot.url)
    findings = await auditor.audit_tools(snapshot, is_page_discarded=False)
    if not snapshot.tools:
        findings.append(Finding(code="no-tools", level="error", message="The page has no tools."))
    if any(diagnostic.code == _REJECTED for diagnostic in snapshot.diagnostics):
        findings.append(Finding(code=_REJECTED, level="error", message="A tool was rejected."))
    levels = ("error", "warning") if strict else ("error",)
    lines: list[str] = []
    for finding in findings:
        if finding.level in levels and not silencer.is_silenced(finding.code, finding.tool):
            summary, *body = finding.format_body().split("\n")
            lines += f"{finding.heading}: {summary}", *(f"  {line}" for line in body)
    return lines

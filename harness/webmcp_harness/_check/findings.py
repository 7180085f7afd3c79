"""Derives findings from a visit."""

from collections.abc import Iterator

from .._baseline import Baseline, Difference, ToolRecord
from .._models import Snapshot
from .._observer.diagnostics import DIAGNOSTIC_CODES, may_be_partial
from .._observer.options import FAST_FORWARD_MS
from .._utils.redaction import redact_text
from .._utils.text import join_truncated
from .._utils.urls import get_hash_route, get_origin, sanitize_url
from .late_registrations import LateRegistration, LateRegistrationTracker
from .report import Finding, Level, PageTarget
from .visit import Visit

_DIAGNOSTIC_LEVELS: dict[str, Level] = {
    "registration-rejected": "failure",
    "invalid-schema": "failure",
    "hold-expired": "failure",
    "http-error": "error",
    "unreachable": "error",
    "frame-unresponsive": "timeout",
    "reload-needed": "timeout",
    "unsupported-browser": "timeout",
    "registration-handled": "note",
}
"""Any other diagnostic is a warning."""
CODES = frozenset(
    {
        *DIAGNOSTIC_CODES,
        *_DIAGNOSTIC_LEVELS,
        *("moved", "timeout", "pending-work", "after-stable", "no-signal", "no-tools", "clash"),
        *("not-in-baseline", "changed", "not-checked", "broken-link", "unlinked-page"),
        *("race", "race-limit"),
    }
)
CHANGED_SUMMARY = "The tools differ from the baseline's."
_MAX_LISTED_NAMES = 10


def check_redirect(visit: Visit, *, changes_baseline: bool) -> Iterator[Finding]:
    """Report a redirect. An expired session must not put a login page's tools in a baseline."""
    if not visit.is_redirected:
        return
    url = visit.snapshot.url
    message = f"It ended at {sanitize_url(url)}{get_hash_route(url)}."
    if changes_baseline and visit.may_be_login_page:
        message += (
            " This may be a login page, so its tools are not saved. Renew the session, or list "
            "that URL if the redirect is intended."
        )
        yield Finding(level="failure", code="moved", message=message)
    else:
        yield Finding(level="note", code="moved", message=message)


def check_snapshot(snapshot: Snapshot, *, keep_values: bool) -> Iterator[Finding]:
    """Report the diagnostics of `snapshot`, and a timeout."""
    for diagnostic in snapshot.diagnostics:
        level = _DIAGNOSTIC_LEVELS.get(diagnostic.code, "warning")
        message = diagnostic.redact_message(keep_values=keep_values)
        yield Finding(level=level, code=diagnostic.code, message=message)
    has_expired_hold = any(diagnostic.code == "hold-expired" for diagnostic in snapshot.diagnostics)
    if snapshot.verdict == "timeout" and not has_expired_hold:
        blockers = "; ".join(map(redact_text, snapshot.blockers))
        message = f"The list may be partial. Still awaited: {blockers}."
        yield Finding(level="timeout", code="timeout", message=message)


def check_nothing_pending(snapshot: Snapshot) -> Iterator[Finding]:
    """Without fast-forward, even a timer of a few seconds is left pending."""
    if snapshot.pending:
        message = (
            "The list may be partial, because work is pending and the page's timers were not run. "
            f"Pass --fast-forward {FAST_FORWARD_MS}."
        )
        yield Finding(level="timeout", code="pending-work", message=message)


def check_late_registrations(tracker: LateRegistrationTracker) -> Iterator[Finding]:
    if registrations := tracker.get_after_declaration():
        message = (
            f"{_format_names(registrations)} arrived after the page declared its tools stable.\n"
            f"Remove toolsAreStable() or isFinal. {_format_advice(registrations)}"
        )
        yield Finding(level="warning", code="after-stable", message=message)
    if registrations := tracker.get_unsignalled():
        agents = " and ".join(sorted({name for late in registrations for name in late.missed_by}))
        message = (
            f"{_format_names(registrations)} arrived after {agents} would have listed the tools, "
            f"with no signal to wait.\n{_format_advice(registrations)}"
        )
        yield Finding(level="warning", code="no-signal", message=message)


def is_comparable(snapshot: Snapshot) -> bool:
    """An error page or a partial list would report tools as removed, and hide the real cause."""
    levels = {_DIAGNOSTIC_LEVELS.get(diagnostic.code) for diagnostic in snapshot.diagnostics}
    return "error" not in levels and not may_be_partial(snapshot)


def check_has_tools(
    snapshot: Snapshot, expected: list[ToolRecord] | None, *, update: bool
) -> Iterator[Finding]:
    if snapshot.tools or expected == []:
        return
    if update and not snapshot.diagnostics:
        message = "The page has no tools, and the baseline will expect none."
        yield Finding(level="warning", code="no-tools", message=message)
    else:
        message = 'The page has no tools. If that is right, give it "tools": [] in a baseline.'
        yield Finding(level="failure", code="no-tools", message=message)


def check_crawled_page(visit: Visit, target: PageTarget) -> Iterator[Finding]:
    """Report a link that leads to no page of the site. Such a page is not checked."""
    status, url = visit.snapshot.status, visit.snapshot.url
    if get_origin(url) != get_origin(target.url):
        message = f"It leaves the site for {get_origin(url)}, so it was not checked."
        yield Finding(level="note", code="moved", message=message)
    elif status and 400 <= status < 500:
        message = (
            f"It answered with HTTP {status} ({target.listed_at}). Correct or remove the link."
        )
        yield Finding(level="warning", code="broken-link", message=message)


def check_against_baseline(
    expected: list[ToolRecord] | None, changes: list[Difference], *, update: bool
) -> Iterator[Finding]:
    if expected is None and not update:
        message = "The baseline does not have this page: add it with --update."
        yield Finding(level="failure", code="not-in-baseline", message=message)
    elif changes:
        lines = [line for change in changes for line in change.format_lines()]
        message = "\n".join([CHANGED_SUMMARY, *lines])
        yield Finding(level="note" if update else "failure", code="changed", message=message)


def _format_names(registrations: list[LateRegistration]) -> str:
    return join_truncated(sorted({late.tool.name for late in registrations}), _MAX_LISTED_NAMES)


def _format_advice(registrations: list[LateRegistration]) -> str:
    """Advise a hold, which only delays agents. A declaration would hide any later tool.

    The promise is a variable, because `?.(load())` skips `load()` where the method is missing.
    """
    tool = max(reversed(registrations), key=lambda late: late.tool.t).tool
    source = f" ({sanitize_url(tool.source)})" if tool.source else ""
    return (
        f"Store in `toolsRegistered` a promise that resolves once {tool.name} is registered"
        f"{source}, and run this before the load event:\n"
        "document.modelContext?.waitForToolsUntil?.(toolsRegistered);"
    )


def check_all_visited(baseline: Baseline, visited_keys: set[str]) -> Iterator[Finding]:
    """Warn of the baseline's pages with tools that a complete crawl has not reached."""
    for key, tools in baseline.pages.items():
        # Any other key is a file, or a name that an assertion chose.
        if tools and key.startswith("/") and key not in visited_keys:
            message = (
                f"The crawl did not reach {key}, so its tools in the baseline were not checked. "
                "List its URL, or remove its entry from the baseline."
            )
            yield Finding(level="warning", code="unlinked-page", message=message)

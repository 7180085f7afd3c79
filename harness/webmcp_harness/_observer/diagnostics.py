"""Explains why a list of tools may be empty or partial, and how to fix that."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from .._heuristics.holds import describe_hold
from .._models import Diagnostic, RedactedMessage, Snapshot
from .._trace import events as ev
from .._trace.state import Document, PageState
from .._utils.redaction import DETAIL_REDACTORS
from .._utils.urls import sanitize_url
from .notice_log import LoggedNotice, NoticeLog

_MESSAGES = {
    "legacy-api": "{url} uses {detail}, which Chromium no longer has. Move it to "
    "document.modelContext.registerTool(), or pass --legacy (legacy=True) to list it anyway.",
    "draft-api": "{url} uses {detail}, which is in the specification's draft but not yet in "
    "Chromium. Also register with document.modelContext, or pass --draft (draft=True).",
    "origin-trial": "The WebMCP origin-trial token of {url} {detail}, so the page has no tools in "
    "Chrome. Serve a current token for this origin.",
    "unsupported-browser": "{detail}. Tools may be missing. Upgrade webmcp-harness, or use a "
    "browser that does not have WebMCP enabled.",
    "registration-handled": "{detail}. The page handled that, and the tool is listed.",
    "insecure-context": "{url} is not a secure context, so it has no document.modelContext. "
    "Serve it over HTTPS or from localhost.",
    "policy-denied": '{url} may not register tools. A cross-origin frame needs allow="tools", '
    "and no Permissions-Policy header may forbid it.",
    "context-replaced": "{url} has replaced document.modelContext, and tools that it does not "
    "forward are not listed. Install a polyfill only where the API is missing.",
    "registration-rejected": "{detail}. Correct or remove that registration.",
    "page-error": "{url} threw {detail}. Tools that this script would register may be missing.",
    "script-failed": "The script {detail}. Tools that it would register are missing.",
    "popup": "The page opened {detail} in another window, whose tools are not in this list. "
    "Observe that page with ContextObserver.",
    "dialog": "The page showed {detail}. To answer differently, pass --accept-dialogs "
    '(dialogs="accept") or add a dialog handler of your own.',
    "hold-expired": "{detail} did not end in time, so the list may be partial. End it on every "
    "path, errors included, or raise --hold-timeout.",
    "http-error": "{url} answered with HTTP {detail}. Check the URL and your credentials.",
    "unreachable": "{detail} could not be loaded. Check that its server is up.",
    "reload-needed": "{url} was loaded before the observer attached, so it found no "
    "document.modelContext. Reload it, or attach before navigating.",
    "no-script": "{url} runs no scripts, so it has no tools. Navigate to a page that does.",
    "frame-unresponsive": "The frame {url} does not respond, so its tools may be missing.",
    "malformed-message": "{url} wrote something unreadable to the harness's channel, and it was "
    "ignored. Look for a script that interferes with globals.",
    "limit-exceeded": "{detail} See docs/limits.md.",
}
DIAGNOSTIC_CODES = tuple(_MESSAGES)
_PARTIAL_LIST_CODES = (
    "hold-expired",
    "frame-unresponsive",
    "reload-needed",
    "unreachable",
    "unsupported-browser",
)
_LEGACY_ERROR = re.compile(r"\b(provideContext|clearContext|unregisterTool) is not a function")


def _create_diagnostic(code: str, url: str = "", detail: str = "") -> Diagnostic:
    format_message = partial(_MESSAGES[code].format, url=sanitize_url(url))
    fields = {"code": code, "message": format_message(detail=detail)}
    redact_detail = DETAIL_REDACTORS.get(code)
    redacted = redact_detail and RedactedMessage(format_message(detail=redact_detail(detail)))
    return Diagnostic.model_validate(fields, context=redacted)


def collect_diagnostics(
    page: PageState,
    notice_log: NoticeLog,
    expired_holds: Iterable[ev.HoldOpened],
    unresponsive_urls: Iterable[str],
    *,
    repeat_errors: bool,
) -> list[Diagnostic]:
    """Unless `repeat_errors`, the page errors that an earlier snapshot listed are omitted."""
    diagnostics = [
        _create_diagnostic("hold-expired", detail=hold)
        for hold in dict.fromkeys(map(describe_hold, expired_holds))
    ]
    diagnostics += (_create_diagnostic("frame-unresponsive", url) for url in unresponsive_urls)
    for document in page.documents.values():
        diagnostics += (
            _create_diagnostic(code, document.url, detail)
            for code, detail in _find_causes(document)
        )
        notices, listed_count = notice_log.read_notices(document.id)
        first_error_index = 0 if repeat_errors else listed_count
        diagnostics += _convert_notices(document, notices, first_error_index)
    return list(dict.fromkeys(diagnostics))


def _find_causes(document: Document) -> Iterator[tuple[str, str]]:
    engine = document.engine
    if not document.opened.parent:
        if document.status and document.status >= 400:
            yield "http-error", str(document.status)
        if document.opened.unreachable_url:
            yield "unreachable", sanitize_url(document.opened.unreachable_url)
        elif not engine:
            if document.parsed:
                yield "no-script", ""
        elif engine.name == "none":
            yield "insecure-context", ""
        elif engine.late and engine.name == "polyfill":
            yield "reload-needed", ""


def _convert_notices(
    document: Document, notices: list[LoggedNotice], first_error_index: int
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each notice that may explain a missing tool."""
    codes = {notice.code for notice in notices}
    errors = [notice.detail for notice in notices if notice.code == "page-error"]
    rejections = [notice.detail for notice in notices if notice.code.startswith("registration-")]
    if "policy-denied" in codes:
        rejections.append("NotAllowedError")
    legacy = None
    for index, (code, detail, url) in enumerate(notices):
        is_reported = code in _MESSAGES
        match code:
            case "legacy-api":
                # Pages that have tools often test for the old API first.
                legacy = legacy or (None if document.tools else detail)
                is_reported = False
            case "draft-api":
                is_reported = not document.tools
            case "page-error":
                if missing := _LEGACY_ERROR.search(detail):
                    legacy = f"{missing[1]}()"
                is_rejection = any(_is_same_error(detail, other) for other in rejections)
                is_reported = index >= first_error_index and not is_rejection
            case "registration-handled" if any(_is_same_error(error, detail) for error in errors):
                code = "registration-rejected"
            case "script-failed":
                is_reported = not document.tools or detail.startswith(f"{document.opened.origin}/")
            case "context-replaced":
                # A library's wrapper that forwards its tools hides nothing.
                is_reported = "context-wrapped" not in codes
            case "origin-trial":
                # One valid token is enough.
                is_reported = "origin-trial-enabled" not in codes
        if is_reported:
            yield _create_diagnostic(code, url, detail)
    if legacy:
        yield _create_diagnostic("legacy-api", document.url, legacy)


def _is_same_error(page_error: str, rejection: str) -> bool:
    """A rejected registration that the page does not catch is also reported as a page error."""
    text = re.sub(r" at \S*:\d+$", "", page_error)
    return text in rejection or text.startswith(f"{rejection}:")


def find_http_failure(snapshot: Snapshot) -> Diagnostic | None:
    """An error page that has tools, as a single-page app's fallback does, is not a failure."""
    errors = (entry for entry in snapshot.diagnostics if entry.code == "http-error")
    return None if snapshot.tools else next(errors, None)


def may_be_partial(snapshot: Snapshot) -> bool:
    """A hold that expired in an earlier wait no longer shows in the verdict."""
    return snapshot.verdict == "timeout" or any(
        entry.code in _PARTIAL_LIST_CODES for entry in snapshot.diagnostics
    )

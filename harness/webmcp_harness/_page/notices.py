"""Reports browser events that may explain a missing tool."""

import json

lazy from playwright.async_api import CDPSession

from .._trace import events as ev
from .._utils.urls import sanitize_url
from .connection import PageConnection
from .frames import LiveDocument, Params

_MAX_NOTICES = 50
_MAX_DETAIL_LENGTH = 1000


class NoticeReporter:
    def __init__(self, connection: PageConnection) -> None:
        self._frames = connection.frames
        self._emit = connection.emit
        self._had_unload_prompt = False

    def on_exception(self, session: CDPSession, params: Params) -> None:
        details = params["exceptionDetails"]
        context = self._frames.find_context(session, details.get("executionContextId"))
        document = self._frames.documents.get(context.frame_id) if context else None
        exception = details.get("exception", {})
        message = str(exception.get("description") or exception.get("value") or details["text"])
        message = _truncate(message.partition("\n    at ")[0])
        # Aborting a registration or a fetch rejects a promise that most pages do not catch.
        if document and not document.barred and not message.startswith("AbortError"):
            if details.get("url"):
                message += f" at {sanitize_url(details['url'])}:{details['lineNumber'] + 1}"
            self.report(document, "page-error", message)

    def on_popup(self, url: str) -> None:
        self.report(self._frames.main, "popup", sanitize_url(url))

    def on_dialog(self, _: CDPSession, params: Params) -> None:
        text = json.dumps(_truncate(params["message"]), ensure_ascii=False)
        self.report(self._frames.main, "dialog", f"{params['type']}({text})")
        self._had_unload_prompt = params["type"] == "beforeunload"

    def on_document_ready(self, document: LiveDocument) -> None:
        """Notices are dropped with their document, so the next one reports the prompt."""
        if self._had_unload_prompt and document is self._frames.main:
            self._had_unload_prompt = False
            self.report(document, "dialog", "a beforeunload prompt before this page")

    def on_script_failed(self, url: str, reason: str) -> None:
        self.report(
            self._frames.main, "script-failed", f"{sanitize_url(url)} did not load ({reason})"
        )

    def report(self, document: LiveDocument | None, code: str, detail: str) -> None:
        """Emit a notice for `document`, once for each `detail`."""
        if not document or detail in document.reported_details:
            return
        if len(document.reported_details) > _MAX_NOTICES:
            return
        document.reported_details.add(detail)
        if len(document.reported_details) > _MAX_NOTICES:
            code, detail = "limit-exceeded", f"Only the first {_MAX_NOTICES} errors are listed."
        self._emit(ev.Notice(doc=document.id, code=code, detail=detail))


def _truncate(text: str) -> str:
    return text if len(text) <= _MAX_DETAIL_LENGTH else f"{text[:_MAX_DETAIL_LENGTH]}…"

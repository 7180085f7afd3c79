"""Remembers where each notice occurred, and which page errors a snapshot has already listed."""

from collections import defaultdict
from typing import NamedTuple

from .._trace import events as ev
from .._trace.state import PageState


class LoggedNotice(NamedTuple):
    code: str
    detail: str
    url: str
    """The document's URL at that time, which a route change may have replaced since."""


class NoticeLog:
    def __init__(self, page: PageState) -> None:
        self._page = page
        self._notices: defaultdict[int, list[LoggedNotice]] = defaultdict(list)
        self._listed_counts: dict[int, int] = {}

    def feed(self, event: ev.Event) -> None:
        if type(event) is ev.Notice and (document := self._page.documents.get(event.doc)):
            self._notices[event.doc].append(LoggedNotice(event.code, event.detail, document.url))
        elif type(event) is ev.DocumentClosed:
            self._notices.pop(event.doc, None)
            self._listed_counts.pop(event.doc, None)

    def read_notices(self, document_id: int) -> tuple[list[LoggedNotice], int]:
        """Return the notices of a document, and how many of them the previous read returned."""
        notices, listed_count = self._notices[document_id], self._listed_counts.get(document_id, 0)
        self._listed_counts[document_id] = len(notices)
        return notices, listed_count

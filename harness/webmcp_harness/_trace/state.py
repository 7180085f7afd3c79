"""The state of a page, computed from its events."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from . import events as ev
from .loads import LoadHistory
from .tasks import TaskGraph

_TASK_EVENTS = frozenset({ev.TaskStarted, ev.TaskEnded, ev.TaskEffect, ev.CallSite})
"""The most frequent events, which only the task graph reads."""


@dataclass(eq=False)
class Document:
    opened: ev.DocumentOpened
    url: str
    status: int | None = None
    """The HTTP status. None unless it is the main frame's document."""
    engine: ev.Engine | None = None
    declared: ev.Declared | None = None
    milestones: dict[str, ev.Milestone] = field(default_factory=dict)
    tools: dict[str, ev.ToolAdded] = field(default_factory=dict)
    holds: dict[int, ev.HoldOpened] = field(default_factory=dict)
    notices: list[ev.Notice] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.opened.doc

    @property
    def parsed(self) -> bool:
        return "DOMContentLoaded" in self.milestones

    def get_milestone_time(self, milestone: str) -> float | None:
        """Return the time of `milestone`, or None if the document has not reached it."""
        event = self.milestones.get(milestone)
        return event.t if event else None


class PageState:
    """The current documents and requests. A document's state is dropped when it closes."""

    def __init__(self) -> None:
        self.documents: dict[int, Document] = {}
        self.main: Document | None = None
        self.requests: dict[int, ev.RequestStarted] = {}
        """The requests in flight."""
        self.navigations: dict[str, ev.NavigationStarted] = {}
        """The navigations in progress, by frame."""
        self.tasks = TaskGraph()
        self.loads = LoadHistory()
        self.tool_count = 0
        self.tools_changed_at: float | None = None
        self.code_version = 0
        """Increases when a document opens or closes, and when code arrives that is about to run."""
        self._next_status: int | None = None

    def tools(self) -> Iterator[ev.ToolAdded]:
        for document in self.documents.values():
            yield from document.tools.values()

    def holds(self) -> Iterator[ev.HoldOpened]:
        """Yield the open holds, expired or not."""
        for document in self.documents.values():
            yield from document.holds.values()

    @property
    def navigating(self) -> bool:
        """Whether the main frame is loading another document."""
        navigations = self.navigations.values()
        return any(navigation.main and not navigation.delay for navigation in navigations)

    def find_requester(self, request: ev.RequestStarted) -> Document | None:
        if request.frame_url is None:
            return self.main
        frames = (document for document in self.documents.values() if document is not self.main)
        return next((frame for frame in frames if frame.url == request.frame_url), None)

    def feed(self, event: ev.Event) -> None:
        self.tasks.feed(event)
        if type(event) in _TASK_EVENTS:
            return
        self.loads.feed(event)
        if document := self.documents.get(event.doc):
            self._feed_document(document, event)
        else:
            self._feed_page(event)

    def _feed_page(self, event: ev.Event) -> None:
        match event:
            case ev.DocumentOpened():
                document = self.documents[event.doc] = Document(event, event.url)
                self.code_version += 1
                if not event.parent:
                    self.main, self.loads = document, LoadHistory()
                    document.status, self._next_status = self._next_status, None
            case ev.NavigationStarted():
                self.navigations[event.frame] = event
            case ev.NavigationEnded():
                self.navigations.pop(event.frame, None)
            case ev.RequestStarted():
                self.requests[event.id] = event
                self._mark_if_declared(event, event.t)
            case ev.ResponseStarted() if request := self.requests.get(event.id):
                if request.kind == "document" and request.frame_url is None:
                    self._next_status = event.status
            case ev.RequestEnded() if request := self.requests.pop(event.id, None):
                self.code_version += request.brings_code
                # A script that is loaded repeatedly is a poll, which does not count as activity.
                if request.kind == "script" and len(self.loads.get_load_times(request.url)) <= 1:
                    self.tasks.record_code_arrival()

    def _feed_document(self, document: Document, event: ev.Event) -> None:
        match event:
            case ev.ToolAdded():
                self._change_tool_count(event.name not in document.tools, event.t)
                document.tools[event.name] = event
            case ev.ToolRemoved():
                tool = document.tools.get(event.name)
                if tool and tool.id == event.id:
                    del document.tools[event.name]
                    self._change_tool_count(-1, event.t)
            case ev.Milestone():
                document.milestones.setdefault(event.name, event)
            case ev.HoldOpened():
                document.holds[event.id] = event
            case ev.HoldClosed():
                document.holds.pop(event.id, None)
            case ev.Declared():
                document.declared = event
                for request in self.requests.values():
                    self._mark_if_declared(request, event.t)
            case ev.FrameBarred():
                document.opened = replace(document.opened, barred=True)
            case ev.UrlChanged():
                document.url = event.url
            case ev.Engine():
                document.engine = event
            case ev.Notice():
                document.notices.append(event)
            case ev.DocumentClosed():
                del self.documents[event.doc]
                self.code_version += 1
                if document is self.main:
                    self.main = None
                if document.tools:
                    self._change_tool_count(-len(document.tools), event.t)

    def _mark_if_declared(self, request: ev.RequestStarted, time: float) -> None:
        document = self.find_requester(request) if request.brings_code else None
        if document and self.tasks.is_covered_by_declaration(document.id, time):
            self.loads.declared_request_ids.add(request.id)

    def _change_tool_count(self, difference: int, time: float) -> None:
        self.tool_count += difference
        self.tools_changed_at = time

"""Tracks frames and their documents across CDP sessions, and assigns the document ids."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any

from .._trace import events as ev
from .._utils.lru_cache import LruCache
from .._utils.urls import get_origin
from .policy import is_allowed_by_header

# Not lazy: a dataclass reads its annotations, which would load the async API for sync users.
if TYPE_CHECKING:
    from playwright.async_api import CDPSession

Params = dict[str, Any]
_MILESTONES = frozenset(
    {"DOMContentLoaded", "load", "firstContentfulPaint", "networkAlmostIdle", "networkIdle"}
)
_SAME_DOCUMENT_TYPES = ("sameDocument", "historySameDocument")
_REFRESH_REASONS = ("metaTagRefresh", "httpHeaderRefresh")
_MAX_RESPONSES = 1000
"""The headers of a document are needed only from its response to its commit."""
_OPAQUE_ORIGIN = "://"
"""As CDP serializes it."""


@dataclass(eq=False)
class ExecutionContext:
    """A frame's main JavaScript world. It outlives the frame's initial blank document."""

    session: CDPSession
    id: int
    unique_id: str
    frame_id: str
    origin: str
    batch_count: int = 0
    clock_offset: float = inf
    """The harness's clock minus the page's, from the fastest reply so far."""


@dataclass(eq=False)
class LiveDocument:
    opened: ev.DocumentOpened
    session: CDPSession
    loader_id: str
    headers: Mapping[str, str]
    barred: bool
    """It is, or is inside, a cross-origin frame with no `allow="tools"`."""
    denied: bool = False
    """A `Permissions-Policy` header, its own or an ancestor's, denies it `tools`."""
    composition_denied: bool = False
    """The same, for the draft's `tool-composition` feature."""
    unresponsive: bool = False
    reported_details: set[str] = field(default_factory=set)
    children: set[LiveDocument] = field(default_factory=set)

    @property
    def id(self) -> int:
        return self.opened.doc

    @property
    def frame_id(self) -> str:
        return self.opened.frame

    def iter_inclusive_descendants(self) -> Iterator[LiveDocument]:
        yield self
        for child in self.children:
            yield from child.iter_inclusive_descendants()


class FrameManager:
    """Each `on_...(session, params)` method handles one CDP event."""

    def __init__(self, emit: Callable[..., None]) -> None:
        self._emit = emit
        self._document_ids = itertools.count(1)
        self._main_frame_id = ""
        self._documents: dict[str, LiveDocument] = {}
        self._contexts: dict[str, ExecutionContext] = {}
        self._parent_ids: dict[str, str] = {}
        self._barred_frame_urls: dict[str, str] = {}
        self._pending_commits: dict[str, tuple[CDPSession, Params]] = {}
        """Child documents that wait for their parent, or for the origin of their context."""
        self._swapped_frame_ids: set[str] = set()
        """Frames that have left their session and have not been seen in another one."""
        self._navigation_urls: dict[str, str] = {}
        """The URL that each frame is navigating to. All of these are keyed by frame id."""
        self._contexts_by_id: dict[tuple[CDPSession, int], ExecutionContext] = {}
        self._headers_by_url: LruCache[str, Mapping[str, str]] = LruCache(_MAX_RESPONSES)

    @property
    def documents(self) -> Mapping[str, LiveDocument]:
        """By frame id."""
        return self._documents

    @property
    def main(self) -> LiveDocument | None:
        return self._documents.get(self._main_frame_id)

    @property
    def has_swapped_frames(self) -> bool:
        """Whether a frame has moved to a process that has no session yet."""
        return bool(self._swapped_frame_ids)

    def is_open(self, document: LiveDocument) -> bool:
        return self._documents.get(document.frame_id) is document

    def is_main_session(self, session: CDPSession) -> bool:
        return self.main is not None and self.main.session is session

    def is_navigating(self, frame_id: str | None = None) -> bool:
        """`frame_id` defaults to the main frame's."""
        return (frame_id or self._main_frame_id) in self._navigation_urls

    def is_barred_url(self, url: str) -> bool:
        return url in self._barred_frame_urls.values()

    def get_context(self, document: LiveDocument) -> ExecutionContext | None:
        return self._contexts.get(document.frame_id) if self.is_open(document) else None

    def find_context(self, session: CDPSession, context_id: int | None) -> ExecutionContext | None:
        return self._contexts_by_id.get((session, context_id or 0))

    def get_documents(self, session: CDPSession) -> list[LiveDocument]:
        return [document for document in self._documents.values() if document.session is session]

    def get_parent(self, frame_id: str) -> LiveDocument | None:
        return self._documents.get(self._parent_ids.get(frame_id, ""))

    def get_inclusive_ancestors(self, document: LiveDocument) -> list[LiveDocument]:
        parent = self.get_parent(document.frame_id)
        return [document, *(self.get_inclusive_ancestors(parent) if parent else ())]

    def set_barred(self, frame_id: str, url: str, *, barred: bool) -> None:
        """Record whether the owner element of `frame_id`, which is loading `url`, bars tools."""
        self._barred_frame_urls.pop(frame_id, None)
        if not barred or not (parent := self.get_parent(frame_id)):
            return
        self._barred_frame_urls[frame_id] = url
        events = [ev.FrameBarred(url=url)]
        # A frame that loads quickly has committed its document by now.
        document = self._documents.get(frame_id)
        if document and self._is_barred(frame_id, document.opened.url, parent):
            for descendant in document.iter_inclusive_descendants():
                descendant.barred = True
                events.append(ev.FrameBarred(doc=descendant.id, url=url))
        self._emit(*events)

    def on_document_response(self, url: str, headers: Mapping[str, str], *, is_main: bool) -> None:
        if is_main:
            self._headers_by_url.clear()
        self._headers_by_url[url] = headers

    def on_frame_tree(self, session: CDPSession, tree: Params) -> None:
        self.on_frame_navigated(session, tree)
        for child in tree.get("childFrames", ()):
            self.on_frame_tree(session, child)

    def on_frame_attached(self, _: CDPSession, params: Params) -> None:
        self._parent_ids[params["frameId"]] = params["parentFrameId"]

    def on_frame_navigated(self, session: CDPSession, params: Params) -> None:
        frame = params["frame"]
        frame_id = frame["id"]
        if "parentId" in frame:
            self._parent_ids[frame_id] = frame["parentId"]
        else:
            self._main_frame_id = frame_id
        current = self._documents.get(frame_id)
        if current and current.loader_id == frame["loaderId"]:
            return
        if "parentId" not in frame:
            self._open_committed_document(session, frame, frame["securityOrigin"])
            return
        # The navigation stays open until the document does, so no wait ends in between.
        self._emit(*self._close_document(current))
        self._pending_commits[frame_id] = session, frame
        self._open_pending_documents()

    def on_navigated_within_document(self, session: CDPSession, params: Params) -> None:
        if document := self._documents.get(params["frameId"]):
            self._emit(ev.UrlChanged(doc=document.id, url=params["url"]))
        if self._navigation_urls.get(params["frameId"]) == params["url"]:
            self.on_loading_stopped(session, params)

    def on_frame_detached(self, session: CDPSession, params: Params) -> None:
        frame_id = params["frameId"]
        document = self._documents.get(frame_id)
        if params.get("reason") != "swap":
            self._emit(*self._close_document(document), *self._remove_frame(frame_id))
        # The event from the frame's new process may have arrived first.
        elif not document or document.session is session:
            self._swapped_frame_ids.add(frame_id)
            self._emit(*self._close_document(document))

    def on_session_closed(self, session: CDPSession) -> None:
        self.on_contexts_cleared(session, {})
        commits = self._pending_commits.items()
        self._pending_commits = {key: commit for key, commit in commits if commit[0] is not session}
        for document in self.get_documents(session):
            self._emit(*self._close_document(document), *self._end_navigation(document.frame_id))

    def on_navigation_started(self, _: CDPSession, params: Params) -> None:
        """Scheduled, requested or started: whichever event arrives first blocks the wait."""
        is_other_tab = params.get("disposition", "currentTab") != "currentTab"
        if is_other_tab or params.get("navigationType") in _SAME_DOCUMENT_TYPES:
            return
        is_scheduled = "delay" in params
        if is_scheduled and params["reason"] not in _REFRESH_REASONS:
            return
        frame_id, url, delay = params["frameId"], params["url"], params.get("delay", 0) * 1000
        # A scheduled navigation must outlast the end of the current load.
        key = _get_refresh_key(frame_id) if is_scheduled else frame_id
        self._navigation_urls[key] = url
        is_main = frame_id == self._main_frame_id
        self._emit(ev.NavigationStarted(frame=key, url=url, main=is_main, delay=delay))

    def on_scheduled_navigation_cleared(self, _: CDPSession, params: Params) -> None:
        self._emit(*self._end_navigation(_get_refresh_key(params["frameId"])))

    def on_loading_stopped(self, _: CDPSession, params: Params) -> None:
        """A 204, a download or `window.stop()` ends a navigation with no new document."""
        if self._navigation_urls.pop(params["frameId"], None) is not None:
            self._emit(ev.NavigationEnded(frame=params["frameId"]))

    def on_lifecycle_event(self, _: CDPSession, params: Params) -> None:
        document = self._documents.get(params["frameId"])
        if document and document.loader_id == params["loaderId"] and params["name"] in _MILESTONES:
            self._emit(ev.Milestone(doc=document.id, name=params["name"]))

    def on_context_created(self, session: CDPSession, params: Params) -> LiveDocument | None:
        """Return the context's document, if the context is a main world."""
        description = params["context"]
        auxiliary_data = description.get("auxData", {})
        if not auxiliary_data.get("isDefault"):
            return None
        frame_id = auxiliary_data["frameId"]
        context = ExecutionContext(
            session, description["id"], description["uniqueId"], frame_id, description["origin"]
        )
        self._contexts[frame_id] = self._contexts_by_id[session, context.id] = context
        if frame_id in self._pending_commits:
            self._open_pending_documents()
        elif frame_id not in self._documents:
            origin = context.origin
            self._open_document(session, frame_id, loader_id="", url="about:blank", origin=origin)
        return self._documents.get(frame_id)

    def on_context_destroyed(self, session: CDPSession, params: Params) -> None:
        context = self._contexts_by_id.pop((session, params["executionContextId"]), None)
        if context and self._contexts.get(context.frame_id) is context:
            del self._contexts[context.frame_id]

    def on_contexts_cleared(self, session: CDPSession, _: Params) -> None:
        for owner, context_id in list(self._contexts_by_id):
            if owner is session:
                self.on_context_destroyed(session, {"executionContextId": context_id})

    def _open_pending_documents(self) -> None:
        for frame_id, (session, frame) in list(self._pending_commits.items()):
            context = self._contexts.get(frame_id)
            if context and context.session is session and self.get_parent(frame_id):
                del self._pending_commits[frame_id]
                # `securityOrigin` is the URL's, which ignores both sandboxing and inheritance.
                origins = frame["securityOrigin"], context.origin
                origin = context.origin if _OPAQUE_ORIGIN in origins else frame["securityOrigin"]
                self._open_committed_document(session, frame, origin)
                self._open_pending_documents()
                return

    def _open_committed_document(self, session: CDPSession, frame: Params, origin: str) -> None:
        self._open_document(
            session,
            frame["id"],
            loader_id=frame["loaderId"],
            url=frame["url"] + frame.get("urlFragment", ""),
            origin=origin,
            unreachable_url=frame.get("unreachableUrl"),
        )

    def _open_document(
        self,
        session: CDPSession,
        frame_id: str,
        *,
        loader_id: str,
        url: str,
        origin: str,
        unreachable_url: str | None = None,
    ) -> None:
        parent = self.get_parent(frame_id)
        if frame_id != self._main_frame_id and not parent:
            return  # An event from a frame whose parent is detached.
        self._swapped_frame_ids.discard(frame_id)
        opened = ev.DocumentOpened(
            doc=next(self._document_ids),
            frame=frame_id,
            url=url,
            origin="null" if origin == _OPAQUE_ORIGIN else origin,
            parent=parent.id if parent else 0,
            barred=bool(parent and (parent.barred or self._is_barred(frame_id, url, parent))),
            unreachable_url=unreachable_url,
        )
        headers = self._headers_by_url.get(url.partition("#")[0], {})
        document = LiveDocument(opened, session, loader_id, headers, opened.barred)
        document.denied = _is_denied("tools", document, parent)
        document.composition_denied = _is_denied("tool-composition", document, parent)
        if parent:
            parent.children.add(document)
            document.denied |= parent.denied
            document.composition_denied |= parent.composition_denied
        events = [*self._close_document(self._documents.get(frame_id)), opened]
        self._documents[frame_id] = document
        if loader_id and url:
            events += self._end_navigation(frame_id)
        else:
            # A frame's initial blank document is never parsed or loaded.
            events += _create_load_milestones(document)
        self._emit(*events)

    def _is_barred(self, frame_id: str, url: str, parent: LiveDocument) -> bool:
        return frame_id in self._barred_frame_urls and is_cross_origin(url, parent)

    def _close_document(self, document: LiveDocument | None) -> list[ev.Event]:
        if not document or not self.is_open(document):
            return []
        events = []
        for child in list(document.children):
            events += self._close_document(child)
        for child_id, parent_id in list(self._parent_ids.items()):
            if parent_id == document.frame_id:
                events += self._remove_frame(child_id)
        if parent := self.get_parent(document.frame_id):
            parent.children.discard(document)
        del self._documents[document.frame_id]
        return [*events, ev.DocumentClosed(doc=document.id)]

    def _remove_frame(self, frame_id: str) -> list[ev.Event]:
        self._parent_ids.pop(frame_id, None)
        self._barred_frame_urls.pop(frame_id, None)
        self._pending_commits.pop(frame_id, None)
        self._swapped_frame_ids.discard(frame_id)
        return self._end_navigation(frame_id)

    def _end_navigation(self, frame_id: str) -> list[ev.Event]:
        return [
            ev.NavigationEnded(frame=key)
            for key in (frame_id, _get_refresh_key(frame_id))
            if self._navigation_urls.pop(key, None) is not None
        ]


def is_cross_origin(url: str, parent: LiveDocument) -> bool:
    """False for a URL with no origin of its own, such as `about:blank`."""
    return get_origin(url) not in ("", parent.opened.origin)


def _is_denied(feature: str, document: LiveDocument, parent: LiveDocument | None) -> bool:
    """Whether the header of `document` or of its `parent` denies it `feature`."""
    return not all(
        is_allowed_by_header(policy, owner.opened.origin, document.opened.origin, feature)
        for owner in (document, parent)
        if owner and (policy := owner.headers.get("permissions-policy"))
    )


def _create_load_milestones(document: LiveDocument) -> list[ev.Event]:
    return [ev.Milestone(doc=document.id, name=name) for name in ("DOMContentLoaded", "load")]


def _get_refresh_key(frame_id: str) -> str:
    return f"{frame_id} refresh"

"""Injects the script, keeps a CDP session for each of a page's processes, and routes its events."""

import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakSet

lazy from playwright.async_api import CDPSession, Dialog, Frame

from .._errors import PageError
from .._trace import events as ev
from .._utils.urls import get_origin
from . import messages
from .connection import CLOSED, CRASHED, DocumentGoneError, PageConnection
from .driver import Driver
from .frames import LiveDocument, Params
from .injection import ScriptOptions, build_script
from .inspector import Inspector
from .navigation_interceptor import NavigationInterceptor
from .network import NetworkManager
from .notices import NoticeReporter
from .playwright_error import PlaywrightError
from .popups import PopupTracker
from .sources import SourceInspector

_BINDING = "__webmcpHarnessBinding"
_CLOSE_TIMEOUT_MS = 1000

_logger = logging.getLogger(__name__)


class SessionManager:
    def __init__(self, connection: PageConnection, script_options: ScriptOptions) -> None:
        self._connection = connection
        self._page, self._driver = connection.page, connection.driver
        self._frames = connection.frames
        self._script_options = script_options
        self._notices = NoticeReporter(connection)
        self.network = NetworkManager(connection, self._notices)
        self.inspector = Inspector(connection, self._notices)
        self.sources = SourceInspector(connection, self.network, draft=script_options.draft)
        self.popups = PopupTracker()
        self.navigations = NavigationInterceptor(connection)
        self._sessions: dict[Frame, CDPSession] = {}
        self._session_listeners: dict[CDPSession, Callable[[Params], None]] = {}
        self._same_origin_frames: WeakSet[Frame] = WeakSet()
        self._attaching_count = 0
        self._deferred_stops: list[tuple[CDPSession, Params]] = []
        self._is_traversing_history = False
        self._page_listeners = ExitStack()
        self._init_script: Any = None

    def add_listeners(
        self, *, accept_dialogs: bool, past_events: Iterable[tuple[str, Any]] = ()
    ) -> None:
        """Subscribe to the page. `past_events` are network events from before it was reported."""
        connection = self._connection
        listeners: list[tuple[str, Callable[..., object]]] = [
            *self.network.listeners.items(),
            ("requestfinished", lambda _: self.sources.analyze_call_sites()),
            ("framenavigated", lambda frame: self._on_playwright_frame_navigated(frame)),
            ("popup", lambda page: self._on_popup(page)),
            ("crash", lambda _: self._on_crash()),
            ("close", lambda _: connection.fail(PageError(CLOSED))),
        ]
        # Playwright dismisses a dialog that has no listener, so the caller's listener decides.
        if accept_dialogs:
            listeners.append(("dialog", lambda dialog: accept_dialog(self._driver, dialog)))
        for name, listener in listeners:
            self._page.on(name, listener)  # type: ignore[call-overload]
            self._page_listeners.callback(self._page.remove_listener, name, listener)
        self.network.replay(past_events)

    def remove_listeners(self) -> None:
        self._page_listeners.close()
        while self._session_listeners:
            session, listener = self._session_listeners.popitem()
            session.remove_listener("event", listener)

    async def open(self, deadline: float, *, add_init_script: bool) -> None:
        """Attach to every frame. Unless `add_init_script`, the browser context has the script."""
        await self._attach(self._page.main_frame, deadline)
        self._connection.start_heartbeat(self._sessions[self._page.main_frame])
        if add_init_script:
            script = build_script(self._script_options)
            self._init_script = await self._driver.resolve(self._page.add_init_script(script))
        for frame in self._page.frames[1:]:
            self._attach_to_frame(frame)

    async def close(self) -> None:
        # Playwright's own cleanup has no timeout, so it runs only if the page responds.
        with suppress(TimeoutError, DocumentGoneError, PageError, PlaywrightError):
            deadline = self._connection.now() + _CLOSE_TIMEOUT_MS
            await self.navigations.disable()
            for document in list(self._frames.documents.values()):
                with suppress(DocumentGoneError):
                    await self._connection.send_command(document, "disconnect", {}, deadline)
            if self._init_script:
                await self._driver.resolve(self._init_script.close())
            for session in list(self._sessions.values()):
                await self._driver.resolve(session.detach())
        self.remove_listeners()

    async def _attach(self, frame: Frame, deadline: float) -> None:
        """Playwright raises an error if `frame` is a child that has no process of its own."""
        is_main = frame is self._page.main_frame
        session = await self._driver.resolve(
            self._page.context.new_cdp_session(self._page if is_main else frame)
        )
        _logger.debug("Attached to %s", "the page" if is_main else "an out-of-process frame")
        self._sessions[frame] = session
        self._subscribe(frame, session)
        send = partial(self._connection.send, session, deadline=deadline)
        await send("Page.enable", {})
        await self._read_frame_tree(session, deadline)
        await send("Runtime.addBinding", {"name": _BINDING})
        await send("Runtime.enable", {})
        await self._connect_documents(session, deadline)

    async def _restore_documents(self, deadline: float) -> None:
        """After a restore from the back/forward cache, only the main frame is reported."""
        for session in list(self._sessions.values()):
            with suppress(DocumentGoneError):
                await self._read_frame_tree(session, deadline)
                await self._connect_documents(session, deadline)
        for frame in self._page.frames[1:]:
            self._attach_to_frame(frame)

    async def _read_frame_tree(self, session: CDPSession, deadline: float) -> None:
        result = await self._connection.send(session, "Page.getFrameTree", {}, deadline)
        self._frames.on_frame_tree(session, result["frameTree"])

    async def _connect_documents(self, session: CDPSession, deadline: float) -> None:
        # This also replays the milestones that the documents have already reached.
        params = {"enabled": True}
        await self._connection.send(session, "Page.setLifecycleEventsEnabled", params, deadline)
        for document in self._frames.get_documents(session):
            if document.opened.parent or document.opened.url != "about:blank":
                with suppress(DocumentGoneError):
                    await self._connect_document(document, deadline)

    async def _connect_document(self, document: LiveDocument, deadline: float) -> None:
        """Connect a document that is already running, injecting the script if it has none."""
        connection = self._connection
        if not await connection.evaluate(document, "!!this.__webmcpHarness", deadline):
            script = build_script(replace(self._script_options, late=True))
            await connection.evaluate(document, script, deadline)
            self.inspector.inspect(document)
        await connection.sync(document, deadline)

    def _on_playwright_frame_navigated(self, frame: Frame) -> None:
        """An attempt to attach costs a round trip. A same-origin frame rarely needs one."""
        parent, origin = frame.parent_frame, get_origin(frame.url)
        is_same_origin = parent and origin and origin == get_origin(parent.url)
        if is_same_origin and not self._frames.has_swapped_frames:
            self._same_origin_frames.add(frame)
        else:
            self._attach_to_frame(frame)

    def _attach_to_frame(self, frame: Frame) -> None:
        if frame is not self._page.main_frame and frame not in self._sessions:
            self._connection.run_in_background(
                partial(self._attach_to_child, frame),
                blocks_waits=not self._frames.is_barred_url(frame.url),
            )

    async def _attach_to_child(self, frame: Frame, deadline: float) -> None:
        self._attaching_count += 1
        try:
            await self._attach(frame, deadline)
        finally:
            self._attaching_count -= 1
            while self._deferred_stops and not self._attaching_count:
                self._frames.on_loading_stopped(*self._deferred_stops.pop())

    def _subscribe(self, frame: Frame, session: CDPSession) -> None:
        frames = self._frames
        handlers: dict[str, Callable[[CDPSession, Params], None]] = {
            "Fetch.requestPaused": self.navigations.on_request_paused,
            "Page.frameAttached": frames.on_frame_attached,
            "Page.frameClearedScheduledNavigation": frames.on_scheduled_navigation_cleared,
            "Page.frameDetached": self._on_frame_detached,
            "Page.frameNavigated": self._on_frame_navigated,
            "Page.frameRequestedNavigation": self._on_navigation_requested,
            "Page.frameScheduledNavigation": frames.on_navigation_started,
            "Page.frameStartedNavigating": self._on_navigation_started,
            "Page.frameStoppedLoading": self._on_loading_stopped,
            "Page.javascriptDialogOpening": self._notices.on_dialog,
            "Page.lifecycleEvent": self._on_lifecycle_event,
            "Page.navigatedWithinDocument": frames.on_navigated_within_document,
            "Page.windowOpen": self._on_window_open,
            "Runtime.bindingCalled": self._on_binding_called,
            "Runtime.exceptionThrown": self._notices.on_exception,
            "Runtime.executionContextCreated": self._on_context_created,
            "Runtime.executionContextDestroyed": frames.on_context_destroyed,
            "Runtime.executionContextsCleared": frames.on_contexts_cleared,
        }

        def on_event(event: Params) -> None:
            if handler := handlers.get(event["method"]):
                handler(session, event["params"] or {})

        def on_close(_: object) -> None:
            if self._session_listeners.pop(session, None):
                if self._sessions.get(frame) is session:
                    del self._sessions[frame]
                frames.on_session_closed(session)

        self._session_listeners[session] = on_event
        session.on("event", on_event)
        session.on("close", on_close)

    def _on_lifecycle_event(self, session: CDPSession, params: Params) -> None:
        self._frames.on_lifecycle_event(session, params)
        document = self._frames.documents.get(params["frameId"])
        if document and params["name"] in ("DOMContentLoaded", "load"):
            self.inspector.on_milestone(document, params["name"])

    def _on_frame_detached(self, session: CDPSession, params: Params) -> None:
        self._frames.on_frame_detached(session, params)
        while self._frames.has_swapped_frames and self._same_origin_frames:
            self._attach_to_frame(self._same_origin_frames.pop())

    def _on_frame_navigated(self, session: CDPSession, params: Params) -> None:
        self._frames.on_frame_navigated(session, params)
        if params["type"] == "BackForwardCacheRestore":
            self._connection.run_in_background(self._restore_documents, blocks_waits=True)

    def _on_navigation_started(self, session: CDPSession, params: Params) -> None:
        self._frames.on_navigation_started(session, params)
        self._is_traversing_history = params["navigationType"] == "historyDifferentDocument"

    def _on_loading_stopped(self, session: CDPSession, params: Params) -> None:
        # A frame in a new process can finish loading before its session has reported its document.
        # If its navigation ended now, the frame would be invisible to a wait.
        if self._attaching_count and params["frameId"] not in self._frames.documents:
            self._deferred_stops.append((session, params))
            return
        # A restore from the back/forward cache stops loading before it reports its commit.
        may_be_restoring = self._is_traversing_history and self._frames.is_navigating()
        self._frames.on_loading_stopped(session, params)
        if may_be_restoring:
            read_frame_tree = partial(self._read_frame_tree, session)
            self._connection.run_in_background(read_frame_tree, blocks_waits=True)

    def _on_binding_called(self, session: CDPSession, params: Params) -> None:
        context = self._frames.find_context(session, params["executionContextId"])
        if params["name"] != _BINDING or not context:
            return
        context.batch_count += 1
        document = self._frames.documents.get(context.frame_id)
        if not document or self._frames.get_context(document) is not context:
            return
        events = messages.parse_batch(params["payload"], document.id)
        event_types = set(map(type, events))
        self._add_browser_version(events)
        self._connection.emit(*events)
        if messages.SourceSearchNeeded in event_types:
            self.sources.search_for_absent_apis(document)
        if messages.InspectionNeeded in event_types:
            self.inspector.inspect(document)
        self.sources.analyze_call_sites()

    def _add_browser_version(self, events: list[ev.Event]) -> None:
        """The page cannot report it, because its user agent string may be overridden."""
        for event in events:
            if type(event) is ev.Notice and event.code == "unsupported-browser":
                browser = self._page.context.browser
                version = browser.version if browser else "of an unknown version"
                event.detail = f"Chromium {version} is not supported: {event.detail}"

    def _on_context_created(self, session: CDPSession, params: Params) -> None:
        if not (document := self._frames.on_context_created(session, params)):
            return
        self._notices.on_document_ready(document)
        if self._script_options.draft and document.composition_denied:
            self.inspector.deny_composition(document)
        if document.denied or self._connection.is_watching_dom:
            self._connection.run_in_background(partial(self._connection.sync, document))

    def _on_navigation_requested(self, session: CDPSession, params: Params) -> None:
        self._frames.on_navigation_started(session, params)
        self.inspector.check_delegation(params["frameId"], params["url"])

    def _on_window_open(self, _: CDPSession, params: Params) -> None:
        self.popups.on_window_open(params["url"])
        self._notices.on_popup(params["url"])

    def _on_popup(self, page: Any) -> None:
        self.popups.on_page(page)
        self._driver.wake()

    def _on_crash(self) -> None:
        self._connection.fail(PageError(CRASHED))
        # A pending command would last until its timeout, and Playwright cannot revive the page.
        if self._connection.has_pending_commands:
            self._connection.run_in_background(lambda _: self._driver.resolve(self._page.close()))


def accept_dialog(driver: Driver, dialog: Dialog) -> None:
    """Accept `dialog` in the background, with its default value."""

    async def accept() -> None:
        with suppress(PlaywrightError):
            await driver.resolve(dialog.accept(dialog.default_value))

    driver.spawn(accept())

"""Creates the components that observe one page, and routes the page's events to them."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, Final
from weakref import WeakSet

lazy from playwright.async_api import BrowserContext, Page

from .._errors import PageError, UsageError, WaitTimeoutError
from .._models import CallResult, Snapshot, Tool
from .._page import messages
from .._page.connection import DocumentGoneError, PageConnection
from .._page.driver import Driver
from .._page.injection import ScriptOptions
from .._page.playwright_error import PlaywrightError
from .._page.sessions import SessionManager
from .._trace import events as ev
from .._utils.text import format_suggestion
from .._utils.urls import sanitize_url
from .call import Call, CallEnvironment
from .call_log import create_call_event
from .dispatcher import EventDispatcher
from .effects import EffectRouter
from .navigation import navigate
from .options import DEFAULTS, AttachOptions, CallOptions, WaitOptions, resolve_options
from .registry import Definitions, ToolRegistry
from .snapshotter import Snapshotter
from .subscriptions import Handler, Subscriptions

_POPUP_TIMEOUT_MS = 5000
"""Stated in docs/limits.md. The browser may block a popup, which then never becomes a page."""

observed_targets: WeakSet[Page | BrowserContext] = WeakSet()
"""The pages and browser contexts that have an observer."""


def create_script_options(options: AttachOptions) -> ScriptOptions:
    return ScriptOptions(legacy=options.get("legacy", False), draft=options.get("draft", False))


def validate_browser(context: BrowserContext) -> None:
    if context.browser and (name := context.browser.browser_type.name) != "chromium":
        raise UsageError(f"WebMCP needs Chromium, and this is {name}.")


class ObserverCore:
    """The implementation of `Observer`, as coroutines that serve both APIs."""

    def __init__(
        self,
        page: Page,
        driver: Driver,
        options: AttachOptions,
        context_script: ScriptOptions | None = None,
    ) -> None:
        """`context_script` describes the script that a `ContextObserver` has already added."""
        self.defaults: Final = resolve_options(options, AttachOptions, DEFAULTS)
        self._accepts_dialogs = options.get("dialogs") == "accept" and not context_script
        self._adds_init_script = context_script is None
        script = context_script or create_script_options(options)
        self.connection: Final = PageConnection(
            page, driver, script.observer, self._on_events, self._on_disconnect
        )
        self._sessions = SessionManager(self.connection, script)
        self._dispatcher = EventDispatcher(record=options.get("record", False))
        self._registry = ToolRegistry(self._dispatcher.page)
        self._subscriptions = Subscriptions(driver)
        self._snapshotter = Snapshotter(
            self.connection,
            self._sessions,
            self._dispatcher,
            self._registry,
            self._subscriptions,
            requires_native_engine=options.get("engine") == "native",
        )
        self.effects: Final = EffectRouter()
        self._call_environment = CallEnvironment(
            self.connection,
            self._dispatcher.page,
            self._registry,
            self._subscriptions,
            self._snapshotter,
            self._sessions.navigations,
            self._sessions.popups,
            popup_timeout_ms=_POPUP_TIMEOUT_MS if context_script else 0,
            effects=self.effects,
        )
        self._active_calls = self._call_environment.active_calls
        self._announced_definitions: Definitions = {}
        self._is_detached = False

    async def attach(self) -> None:
        page = self.connection.page
        if page.context in observed_targets:
            raise UsageError(
                "This page's context has a ContextObserver: use its get_observer(page)."
            )
        if page in observed_targets:
            raise UsageError("This page already has an observer: use that one, or detach it.")
        validate_browser(page.context)
        self.add_listeners()
        await self.open_sessions()

    def add_listeners(self, past_events: Iterable[tuple[str, Any]] = ()) -> None:
        """Start attaching, synchronously, so that no later request is missed."""
        observed_targets.add(self.connection.page)
        self._sessions.add_listeners(accept_dialogs=self._accepts_dialogs, past_events=past_events)

    async def open_sessions(self) -> None:
        """Finish attaching. Call it after `add_listeners`."""
        deadline = self.connection.now() + self.defaults["timeout"]
        try:
            await self._sessions.open(deadline, add_init_script=self._adds_init_script)
        except (TimeoutError, DocumentGoneError, PlaywrightError) as error:
            observed_targets.discard(self.connection.page)
            self._sessions.remove_listeners()
            state = "does not respond" if isinstance(error, TimeoutError) else "is closed"
            raise PageError(f"Cannot attach: the page {state}.") from error

    async def detach(self) -> None:
        if self._is_detached:
            return
        self._is_detached = True
        for call in list(self._active_calls.values()):
            await call.cancel()
        await self._sessions.close()
        self.connection.fail(UsageError("This observer is detached."), replace=True)
        observed_targets.discard(self.connection.page)

    def add_handler(self, event_name: str, handler: Handler) -> None:
        if event_name == "toolchange" and not self._subscriptions.has_handlers(event_name):
            self._announced_definitions = self._registry.get_definitions()
        self._subscriptions.add_handler(event_name, handler)

    def remove_handler(self, event_name: str, handler: Handler) -> None:
        self._subscriptions.remove_handler(event_name, handler)

    def get_source_urls(self) -> list[str]:
        """Return the URLs of the scripts and documents that the page has loaded."""
        return self._sessions.network.source_urls

    def get_recorded_events(self) -> list[ev.Event] | None:
        return self._dispatcher.get_recorded_events()

    async def goto(
        self,
        url: str,
        options: WaitOptions,
        start_navigation: Callable[[float], Awaitable[None]] | None = None,
    ) -> Snapshot:
        """If given, `start_navigation(deadline)` replaces the observer's own navigation."""
        start_navigation = start_navigation or partial(navigate, self.connection, url)
        resolved = resolve_options(options, WaitOptions, self.defaults)
        deadline = self.connection.now() + resolved["timeout"]
        snapshot = await self._snapshotter.take_snapshot(
            "goto", resolved, deadline, partial(start_navigation, deadline)
        )
        main = self._dispatcher.page.main
        if main and main.opened.unreachable_url:
            raise PageError(f"{sanitize_url(main.opened.unreachable_url)} could not be loaded.")
        return snapshot

    async def take_snapshot(self, options: WaitOptions) -> Snapshot:
        resolved = resolve_options(options, WaitOptions, self.defaults)
        deadline = self.connection.now() + resolved["timeout"]
        return await self._snapshotter.take_snapshot("snapshot", resolved, deadline)

    async def wait_for_tool(self, name: str, timeout: float | None) -> Tool:
        if not isinstance(name, str):
            raise UsageError(f"name must be a tool's name, not {type(name).__name__}.")
        connection, page = self.connection, self._dispatcher.page
        timeout = resolve_options({"timeout": timeout}, WaitOptions, self.defaults)["timeout"]
        deadline = connection.now() + timeout
        await self._flush_events(deadline)
        if not await connection.wait_until(
            lambda: any(name in document.tools for document in page.documents.values()), deadline
        ):
            suggestion = format_suggestion(name, {tool.name for tool in page.tools()})
            raise WaitTimeoutError(
                f"The tool {name} was not registered within {timeout:,.0f} ms.{suggestion}"
            )
        tools, _ = self._registry.list_tools()
        return next(tool for tool in tools if tool.name == name)

    async def mark(self, name: str, error: str | None = None) -> None:
        """Record that the agent `name` observes the tools now, or has failed with `error`."""
        if not (isinstance(name, str) and name):
            raise UsageError(f"name must be a non-empty string, not {name!r}.")
        asked = self.connection.now()
        await self._flush_events(asked + self.defaults["timeout"])
        watches_dom = self.connection.is_watching_dom
        self.connection.emit(
            ev.Marked(name=name, asked=round(asked, 3), error=error, watches_dom=watches_dom)
        )

    async def call_tool(self, tool: str | Tool, arguments: Any, options: CallOptions) -> CallResult:
        call = self._create_call(tool, arguments, options)
        await call.start(detached=False)
        return await call.wait()

    async def start_call(self, tool: str | Tool, arguments: Any, options: CallOptions) -> Call:
        call = self._create_call(tool, arguments, options)
        # A handler may use the call's handle, which the caller does not have yet.
        with self._subscriptions.defer_dispatch():
            await call.start(detached=True)
        return call

    async def _flush_events(self, deadline: float) -> None:
        """The last reported state may predate the caller's own action, such as a click."""
        self.connection.raise_if_failed()
        for document in list(self.connection.frames.documents.values()):
            if not document.barred:
                await self.connection.try_sync(document, deadline, immediate=True)

    def _create_call(self, tool: str | Tool, arguments: Any, options: CallOptions) -> Call:
        resolved = resolve_options(options, CallOptions, self.defaults)
        return Call(self._call_environment, tool, arguments, resolved)

    def _on_events(self, events: list[ev.Event]) -> None:
        subscriptions, version = self._subscriptions, self._registry.version
        # First, because a call's end carries the value that its last lifecycle event lacks.
        for event in events:
            if isinstance(event, messages.CallEnded | messages.FormFilled) and (
                call := self._find_call(event)
            ):
                call.on_message(event)
        for event in events:
            self._sessions.sources.feed(event)
            if type(event) not in messages.UNTRACED_TYPES:
                self._route_to_calls(event)
                self._registry.feed(event)
                self._dispatcher.dispatch(event)
                subscriptions.enqueue("event", event)
        for call_id, call in list(self._active_calls.items()):
            if not call.expects_messages:
                del self._active_calls[call_id]
        if version != self._registry.version and subscriptions.has_handlers("toolchange"):
            self._announce_tool_changes()
        subscriptions.dispatch()

    def _on_disconnect(self, error: PageError) -> None:
        if not self._is_detached:
            self._subscriptions.enqueue("disconnect", error)
            self._subscriptions.dispatch()

    def _route_to_calls(self, event: ev.Event) -> None:
        if type(event) is ev.Lifecycle:
            if call := self._find_call(event):
                self._subscriptions.enqueue(event.name, call.on_lifecycle_event(event))
            elif self._subscriptions.has_handlers(event.name):
                self._subscriptions.enqueue(event.name, create_call_event(event))
        elif isinstance(event, ev.CallEffect | ev.CallResponse):
            self.effects.feed(event)
        elif type(event) is ev.DocumentClosed:
            for call in self._active_calls.values():
                if call.is_in_document(event.doc):
                    call.on_document_closed()

    def _find_call(
        self, event: ev.Lifecycle | messages.CallEnded | messages.FormFilled
    ) -> Call | None:
        """A document cannot report on a call that runs in another one."""
        call = self._active_calls.get(event.call_id)
        return call if call and call.is_in_document(event.doc) else None

    def _announce_tool_changes(self) -> None:
        change = self._registry.get_changes_since(self._announced_definitions)
        self._announced_definitions = self._registry.get_definitions()
        if change.added or change.removed or change.changed:
            self._subscriptions.enqueue("toolchange", change)

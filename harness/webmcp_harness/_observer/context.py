"""Observes every page of a browser context, each from its first script."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

lazy from playwright.async_api import BrowserContext, Page, Request

from .._errors import HarnessError, PageError, UsageError
from .._page.connection import CLOSED
from .._page.driver import Driver
from .._page.injection import build_script
from .._page.network import NETWORK_EVENTS
from .._page.playwright_error import PlaywrightError
from .._page.sessions import accept_dialog
from .core import ObserverCore, create_script_options, observed_targets, validate_browser
from .facade import ObserverBase, get_core
from .options import DEFAULTS, AttachOptions, resolve_options

_MAX_PAGELESS_EVENTS = 1000


@dataclass
class _ObservedPage[Observer]:
    observer: Observer
    is_attaching: bool = True


class ContextObserverCore[Observer: ObserverBase]:
    """The implementation of `ContextObserver`, as coroutines that serve both APIs."""

    def __init__(
        self,
        context: BrowserContext,
        options: AttachOptions,
        create_driver: Callable[[Any], Driver],
        create_observer: Callable[[ObserverCore], Observer],
    ) -> None:
        """`create_driver` takes a page or the context."""
        if not hasattr(context, "pages"):
            raise UsageError(
                f"ContextObserver.attach() takes a BrowserContext, not {type(context).__name__}."
            )
        self._timeout = resolve_options(options, AttachOptions, DEFAULTS)["timeout"]
        self._context = context
        self._options = options
        self._create_driver = create_driver
        self._create_observer = create_observer
        self._driver = create_driver(context)
        self._script_options = create_script_options(options)
        self._pages: dict[Page, _ObservedPage[Observer]] = {}
        self._pageless_events: deque[tuple[str, Any]] = deque(maxlen=_MAX_PAGELESS_EVENTS)
        """The network events of popups that Playwright has not reported yet."""
        self._cleanups = ExitStack()
        self._init_script: Any = None

    @property
    def observers(self) -> list[Observer]:
        return [entry.observer for entry in self._pages.values() if not entry.is_attaching]

    async def attach(self) -> None:
        context = self._context
        if any(target in observed_targets for target in (context, *context.pages)):
            raise UsageError("This context or one of its pages already has an observer: detach it.")
        validate_browser(context)
        script = build_script(self._script_options)
        try:
            self._init_script = await self._driver.resolve(context.add_init_script(script))
        except PlaywrightError as error:
            raise PageError("Cannot attach: the browser context is closed.") from error
        observed_targets.add(context)
        self._cleanups.callback(observed_targets.discard, context)
        # With these subscriptions, Playwright also sends the events that a new page fires before
        # its own listeners are known to the driver.
        for name in NETWORK_EVENTS:
            self._add_listener(name, partial(self._on_network_event, name))
        if self._options.get("dialogs") == "accept":
            self._add_listener("dialog", partial(accept_dialog, self._driver))
        self._add_listener("page", self._observe_page)
        for page in context.pages:
            with suppress(PageError):
                await self.get_observer(page)

    async def detach(self) -> None:
        init_script, self._init_script = self._init_script, None
        if not init_script:
            return
        self._cleanups.close()
        for entry in list(self._pages.values()):
            with suppress(HarnessError):
                await self._wait_until_attached(entry)
            await get_core(entry.observer).detach()
        self._pages.clear()
        with suppress(PlaywrightError):
            await self._driver.resolve(init_script.close())

    async def get_observer(self, page: Page) -> Observer:
        if not self._init_script:
            raise UsageError("This ContextObserver is detached.")
        if getattr(page, "context", None) is not self._context:
            raise UsageError("page must be a Page of the observed browser context.")
        # The caller's own `page` listener may run before this object's.
        if not (entry := self._observe_page(page)):
            raise PageError(CLOSED)
        await self._wait_until_attached(entry)
        return entry.observer

    async def _wait_until_attached(self, entry: _ObservedPage[Observer]) -> None:
        connection = get_core(entry.observer).connection
        if not await connection.wait_until(
            lambda: not entry.is_attaching, connection.now() + self._timeout
        ):
            raise PageError("Cannot attach: the page does not respond.")
        connection.raise_if_failed()

    def _add_listener(self, name: str, callback: Callable[[Any], object]) -> None:
        # Playwright passes as many arguments as a listener declares.
        def on_event(payload: Any) -> None:
            callback(payload)

        self._context.on(name, on_event)  # type: ignore[call-overload]
        self._cleanups.callback(self._context.remove_listener, name, on_event)

    def _on_network_event(self, name: str, payload: Any) -> None:
        request = _get_request(payload)
        if request.is_navigation_request() and not _find_page(request):
            self._pageless_events.append((name, payload))

    def _observe_page(self, page: Page) -> _ObservedPage[Observer] | None:
        if page in self._pages or page.is_closed():
            return self._pages.get(page)
        core = ObserverCore(page, self._create_driver(page), self._options, self._script_options)
        entry = self._pages[page] = _ObservedPage(self._create_observer(core))
        page.once("close", lambda _: self._on_page_closed(page))
        events = [
            event for event in self._pageless_events if _find_page(_get_request(event[1])) is page
        ]
        for event in events:
            self._pageless_events.remove(event)
        core.add_listeners(events)
        core.connection.driver.spawn(self._open_sessions(entry))
        return entry

    def _on_page_closed(self, page: Page) -> None:
        self._pages.pop(page, None)

    async def _open_sessions(self, entry: _ObservedPage[Observer]) -> None:
        core = get_core(entry.observer)
        try:
            await core.open_sessions()
        except PageError as error:
            core.connection.fail(error)
        finally:
            entry.is_attaching = False
            core.connection.driver.wake()


def _get_request(payload: Any) -> Request:
    """`payload` is a request or a response."""
    request: Request = getattr(payload, "request", payload)
    return request


def _find_page(request: Request) -> Page | None:
    """Playwright raises an error for the first request of a popup until it reports the popup."""
    with suppress(PlaywrightError):
        return request.frame.page
    return None

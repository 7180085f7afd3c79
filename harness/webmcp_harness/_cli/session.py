"""Opens the pages that a command observes. None of them outlives the command."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, Dialog, Error, Page

from .._errors import BrowserError, HarnessError, UsageError
from .._page.playwright_error import is_target_closed_error
from .._utils.urls import is_http_url
from .browser import open_browser
from .settings import Settings
lazy from .._observer.options import AttachOptions
lazy from ..async_api import ContextObserver, Observer, send_headers
lazy from .observer import CommandObserver

_BROWSER_DISCONNECTED = "The browser has exited, or the connection to it was lost."
_NEW_PAGE_TIMEOUT_SECONDS = 30


@asynccontextmanager
async def open_page(
    browser: Browser, settings: Settings, url: str, *, heuristic: str = "auto", record: bool = False
) -> AsyncIterator[Observer]:
    """Provide an observer on a blank page that is set up to visit `url`, and close it on exit."""
    async with AsyncExitStack() as cleanup:
        page = await _create_page(browser, settings, url, cleanup)
        yield await _attach_observer(page, settings, heuristic, record)


@asynccontextmanager
async def open_observer(
    settings: Settings, url: str, *, heuristic: str = "auto", record: bool = False
) -> AsyncIterator[Observer]:
    """Combine `open_browser` and `open_page`, for a command that needs one page."""
    async with open_browser(settings) as browser, AsyncExitStack() as cleanup:
        page = await _create_page(browser, settings, url, cleanup)
        if not settings.reuse_context:
            cleanup.pop_all()  # A new context ends with the connection, which is faster.
        yield await _attach_observer(page, settings, heuristic, record)


@asynccontextmanager
async def open_observer_with_popups(
    settings: Settings, url: str, *, heuristic: str, record: bool
) -> AsyncIterator[tuple[Observer, ContextObserver | None]]:
    """Like `open_observer`, but also observe popups, unless the context has a person's tabs."""
    options = _get_attach_options(settings, heuristic, record)
    async with open_browser(settings) as browser, AsyncExitStack() as cleanup:
        page = await _create_page(browser, settings, url, cleanup)
        if settings.reuse_context:
            yield await Observer.attach(page, **options), None
        else:
            cleanup.pop_all()
            context_observer = await ContextObserver.attach(page.context, **options)
            yield await context_observer.get_observer(page), context_observer


async def _create_page(
    browser: Browser, settings: Settings, url: str, cleanup: AsyncExitStack
) -> Page:
    options = settings.access.get_context_options(url)
    try:
        if settings.reuse_context:
            page = await _create_page_in(browser.contexts[0])
            cleanup.push_async_callback(_close_ignoring_errors, page)
            if not settings.accept_dialogs:
                page.on("dialog", _dismiss_dialog)
            page.on("popup", lambda popup: popup.on("dialog", _dismiss_dialog))
            if "viewport" in options:
                await page.set_viewport_size(options["viewport"])
        else:
            context = await _create_context(browser, settings, options)
            cleanup.push_async_callback(_close_ignoring_errors, context)
            page = await _create_page_in(context)
        if settings.access.headers and is_http_url(url):
            await send_headers(page, url, settings.access.headers)
    except Error, TimeoutError:
        raise BrowserError(_BROWSER_DISCONNECTED) from None
    return page


async def _create_context(
    browser: Browser, settings: Settings, options: dict[str, Any]
) -> BrowserContext:
    try:
        return await browser.new_context(**options)
    except Error as error:
        raise await _translate_context_error(error, browser, settings, options) from None


async def _translate_context_error(
    error: Error, browser: Browser, settings: Settings, options: dict[str, Any]
) -> HarnessError:
    if not browser.is_connected() or is_target_closed_error(error):
        return BrowserError(_BROWSER_DISCONNECTED)
    cause = error.message.partition("\n")[0].removeprefix("Browser.new_context: ")
    if not settings.storage_state:
        return BrowserError(f"The browser cannot open a page: {cause}.")
    # Chromium does not say which cookie it rejected, so each is tried alone.
    async with await browser.new_context() as context:
        cookies = options["storage_state"].get("cookies")
        for index, cookie in enumerate(cookies if isinstance(cookies, list) else ()):
            try:
                await context.add_cookies([cookie])
            except Error as cookie_error:
                if "Storage.setCookies" in cookie_error.message:
                    cause = (
                        f"the browser rejects cookies[{index}], whose name or value has a "
                        "forbidden character (such as ; or a line break) or whose attributes "
                        "do not fit its name's prefix"
                    )
                break
    return UsageError(f"{settings.storage_state} is not usable: {cause}.")


async def _create_page_in(context: BrowserContext) -> Page:
    """Playwright's `new_page` never returns if the browser exits during the call."""
    async with asyncio.timeout(_NEW_PAGE_TIMEOUT_SECONDS) as timeout:

        def expire_timeout(_: object) -> None:
            if not timeout.expired():
                timeout.reschedule(0)

        context.on("close", expire_timeout)
        try:
            return await context.new_page()
        finally:
            context.remove_listener("close", expire_timeout)


async def _dismiss_dialog(dialog: Dialog) -> None:
    """Apply Playwright's default, which `connect_browser` turns off in an existing context."""
    with suppress(Error):
        await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())


async def _close_ignoring_errors(resource: Page | BrowserContext) -> None:
    with suppress(Error):
        await resource.close()


async def _attach_observer(
    page: Page, settings: Settings, heuristic: str, record: bool
) -> Observer:
    return await CommandObserver.attach(page, **_get_attach_options(settings, heuristic, record))


def _get_attach_options(settings: Settings, heuristic: str, record: bool) -> AttachOptions:
    return AttachOptions(
        heuristic=heuristic,
        record=record,
        timeout=settings.timeout,
        hold_timeout=settings.hold_timeout,
        fast_forward=settings.fast_forward,
        ignore_urls=settings.ignore_url or (),
        engine=settings.engine,
        legacy=settings.legacy,
        draft=settings.draft,
        dialogs="accept" if settings.accept_dialogs else "dismiss",
    )

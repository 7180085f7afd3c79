from contextlib import ExitStack, asynccontextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.async_api import async_playwright

from webmcp_harness import launch_options
from webmcp_harness.async_api import Observer


@pytest.fixture(scope="package")
def portal():
    """Runs coroutines in another thread, because the sync tests own this thread's event loop."""
    with start_blocking_portal() as portal:
        yield portal


@pytest.fixture(scope="package")
def async_browser(portal):
    @asynccontextmanager
    async def open_browser():
        async with async_playwright() as playwright:
            yield await playwright.chromium.launch(**launch_options(playwright, sandbox=False))

    with portal.wrap_async_context_manager(open_browser()) as browser:
        yield browser


@pytest.fixture
def open_url(portal, async_browser):
    """`open_url(url)` returns an async observer of that page, in a new context."""

    @asynccontextmanager
    async def open_observer(url):
        async with await async_browser.new_context() as context:
            observer = await Observer.attach(await context.new_page())
            await observer.goto(url)
            yield observer

    with ExitStack() as stack:
        yield lambda url: stack.enter_context(portal.wrap_async_context_manager(open_observer(url)))

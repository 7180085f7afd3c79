"""The observer for Playwright's async API. `sync_api` documents each method."""

from collections.abc import Awaitable, Mapping
from typing import Any, Self, Unpack

from playwright.async_api import Page

from ._models import CallResult, Snapshot, Tool
from ._observer.call import Call
from ._observer.core import Core
from ._observer.facade import ObserverBase
from ._observer.options import AttachOptions, CallOptions, WaitOptions
from ._page.driver import AsyncDriver
from ._page.headers import add_headers
lazy from ._assertions import ToolAssertions

__all__ = ["Observer", "RunningCall", "expect", "send_headers"]


class RunningCall:
    def __init__(self, call: Call, driver: AsyncDriver) -> None:
        self._call = call
        self._driver = driver

    async def wait(self) -> CallResult:
        return await self._call.wait()

    def cancel(self) -> Awaitable[None]:
        """Takes effect even if it is not awaited, as in a plain event handler."""
        return self._driver.spawn(self._call.cancel())


class Observer(ObserverBase):
    page: Page
    _driver: AsyncDriver

    @classmethod
    async def attach(cls, page: Page, **options: Unpack[AttachOptions]) -> Self:
        driver = AsyncDriver()
        observer = cls(Core(page, driver, options))
        observer.page, observer._driver = page, driver
        await observer._core.attach()
        return observer

    async def goto(self, url: str, **options: Unpack[WaitOptions]) -> Snapshot:
        return await self._core.goto(url, options)

    async def snapshot(self, **options: Unpack[WaitOptions]) -> Snapshot:
        return await self._core.snapshot(options)

    async def wait_for_tool(self, name: str, *, timeout: float | None = None) -> Tool:
        """Returns the tool `name` as soon as any frame has it, even if others are still to come.

        Raises `WaitTimeoutError` after `timeout` milliseconds, by default the observer's.
        """
        return await self._core.wait_for_tool(name, timeout)

    async def call(
        self, tool: str | Tool, arguments: Any = None, **options: Unpack[CallOptions]
    ) -> CallResult:
        return await self._core.call(tool, arguments, options)

    async def start(
        self, tool: str | Tool, arguments: Any = None, **options: Unpack[CallOptions]
    ) -> RunningCall:
        return RunningCall(await self._core.start(tool, arguments, options), self._driver)

    async def detach(self) -> None:
        await self._core.detach()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.detach()


async def send_headers(page: Page, url: str, headers: Mapping[str, str]) -> None:
    await add_headers(page, AsyncDriver(), url, headers)


def expect(observer: Observer) -> ToolAssertions[Awaitable[None]]:
    return ToolAssertions(observer)

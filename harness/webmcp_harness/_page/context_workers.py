"""The service workers and shared workers of a page's context, seen from the browser's session."""

from contextlib import suppress
from typing import Self

lazy from playwright.async_api import CDPSession, Page

from .driver import Driver
from .frames import Params
from .playwright_error import PlaywrightError

_WORKER_TYPES = ("service_worker", "shared_worker")


class ContextWorkers:
    """Only the browser's session sees their requests, along with those of every other context."""

    def __init__(self, driver: Driver, session: CDPSession, context_id: str) -> None:
        self._driver, self._context_id = driver, context_id
        self.session = session

    @classmethod
    async def attach(cls, page: Page, driver: Driver) -> Self | None:
        """The session lasts until `page` closes. Return None if the context has no browser."""
        if not (browser := page.context.browser):
            return None
        page_session = await driver.resolve(page.context.new_cdp_session(page))
        reply = await driver.resolve(page_session.send("Target.getTargetInfo"))
        await driver.resolve(page_session.detach())
        session = await driver.resolve(browser.new_browser_cdp_session())
        workers = cls(driver, session, reply["targetInfo"]["browserContextId"])

        def on_page_close(_: Page) -> None:
            driver.spawn(workers.detach())

        page.on("close", on_page_close)
        return workers

    async def detach(self) -> None:
        with suppress(PlaywrightError):
            await self._driver.resolve(self.session.detach())

    async def send(self, method: str, params: Params) -> Params:
        """Return the reply, which is empty if the request or the target is gone."""
        with suppress(PlaywrightError):
            return await self._driver.resolve(self.session.send(method, params))
        return {}

    async def list_targets(self) -> list[Params]:
        reply = await self.send("Target.getTargets", {})
        return list(filter(self._is_context_worker, reply.get("targetInfos", ())))

    async def find_sender(self, paused_request: Params) -> Params | None:
        """Return the target of the worker that has sent a `Fetch.requestPaused` event's request."""
        # For a worker's request, `frameId` is the id of the worker's target.
        reply = await self.send("Target.getTargetInfo", {"targetId": paused_request["frameId"]})
        target = reply.get("targetInfo")
        return target if target and self._is_context_worker(target) else None

    def _is_context_worker(self, target: Params) -> bool:
        return target["type"] in _WORKER_TYPES and target["browserContextId"] == self._context_id

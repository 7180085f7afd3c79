"""Keeps the `navigate` tool on the allowed origins, through redirects too."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from typing import Any

from ada_url import join_url
from playwright.async_api import Error, Page

from .._errors import PageError, UsageError
from .._models import Snapshot
from .._utils.urls import get_origin, is_http_url, remove_credentials, sanitize_url
from ..async_api import Observer


class OriginPolicy:
    """Allows HTTP(S) URLs on the origin of `served_url` or on one of `allowed_origins`."""

    def __init__(self, served_url: str, allowed_origins: Collection[str]) -> None:
        self._origins = [
            get_origin(url) for url in (served_url, *allowed_origins) if is_http_url(url)
        ]

    async def goto(self, observer: Observer, url: str) -> Snapshot:
        """Open `url`, which may be relative. Raises `UsageError` if it is not allowed."""
        try:
            target = join_url(observer.page.url, url)
        except ValueError:
            raise UsageError("url is not a valid URL.") from None
        if not self._is_allowed(target):
            raise self._create_error(f"{sanitize_url(target)} was not opened")
        async with self._block_other_origins(observer.page) as blocked_urls:
            try:
                return await observer.goto(remove_credentials(target))
            except PageError:
                if not blocked_urls:
                    raise
        raise self._create_error(f"The redirect to {sanitize_url(blocked_urls[0])} was blocked")

    def _is_allowed(self, url: str) -> bool:
        return is_http_url(url) and get_origin(url) in self._origins

    def _create_error(self, summary: str) -> UsageError:
        return UsageError(
            f"{summary}: navigate opens only http and https URLs on the allowed origins "
            f"({', '.join(self._origins) or 'none'}). The server's --allow-origin adds one."
        )

    @asynccontextmanager
    async def _block_other_origins(self, page: Page) -> AsyncIterator[list[str]]:
        """Abort main-frame requests to other origins, and provide the list of their URLs.

        This uses CDP's Fetch domain, because a Playwright route does not see redirects.
        """
        blocked_urls: list[str] = []

        async def on_request_paused(event: dict[str, Any]) -> None:
            url, params = event["request"]["url"], {"requestId": event["requestId"]}
            # The page may have cancelled the request meanwhile.
            with suppress(Error):
                if event["frameId"] == main_frame_id and not self._is_allowed(url):
                    blocked_urls.append(url)
                    # Unlike other reasons, this one keeps the current document.
                    await session.send("Fetch.failRequest", params | {"errorReason": "Aborted"})
                else:
                    await session.send("Fetch.continueRequest", params)

        try:
            session = await page.context.new_cdp_session(page)
            # A page's target has the ID of its main frame.
            main_frame_id = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
            session.on("Fetch.requestPaused", on_request_paused)
            await session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
        except Error:
            raise PageError("The page has crashed or closed.") from None
        try:
            yield blocked_urls
        finally:
            with suppress(Error):
                await session.detach()

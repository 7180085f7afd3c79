"""Fetches text with the cookies, credentials and proxy of a page's context."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urljoin

lazy from playwright.async_api import Page

from .._page.driver import Driver
from .._page.playwright_error import PlaywrightError
from .._utils.urls import get_origin, is_http_url

_TIMEOUT_MS = 10_000
_MAX_REDIRECTS = 5


class TextResponse(NamedTuple):
    text: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Fetcher:
    page: Page
    driver: Driver
    headers_by_origin: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)

    async def fetch_text(self, url: str, origin: str) -> TextResponse | None:
        """Return None unless `url` and its redirects are on `origin`, and the status is 2xx.

        A page supplies `url`, so it must not be able to direct this request at another host.
        """
        headers = dict(self.headers_by_origin.get(origin, {}))
        with suppress(PlaywrightError, ValueError):
            for _ in range(_MAX_REDIRECTS):
                if not is_http_url(url) or get_origin(url) != origin:
                    break
                response = await self.driver.resolve(
                    self.page.request.get(
                        url, headers=headers, max_redirects=0, timeout=_TIMEOUT_MS
                    )
                )
                body = await self.driver.resolve(response.body())
                await self.driver.resolve(response.dispose())
                if response.ok:
                    return TextResponse(body.decode("utf-8-sig", "replace"), response.headers)
                if "location" not in response.headers:
                    break
                url = urljoin(url, response.headers["location"])
        return None

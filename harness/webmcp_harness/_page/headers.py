"""Adds headers to a page's requests to one origin, and to no others."""

import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

lazy from playwright.async_api import CDPSession, Page

from .._errors import UsageError
from .._utils.urls import get_origin, is_http_url, sanitize_url
from .context_workers import ContextWorkers
from .driver import Driver
from .frames import Params
from .playwright_error import PlaywrightError

_VALID_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALID_VALUE = re.compile(r"[^\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]*")
# Chromium rejects an override of these, and the request would then stay paused.
_RESERVED_NAME = re.compile(
    r"host|content-length|trailer|te|upgrade|cookie2|keep-alive|transfer-encoding|set-cookie"
    r"|connection|proxy-.*",
    re.IGNORECASE,
)


def validate_headers(headers: Mapping[str, str]) -> None:
    """No error message contains a value, or an invalid name, which may be a misplaced value."""
    for name, value in headers.items():
        if not _VALID_NAME.fullmatch(name):
            raise UsageError("A header's name must be one word, such as X-Api-Key.")
        if _RESERVED_NAME.fullmatch(name):
            raise UsageError(f"The header {name} cannot be set: the browser controls it.")
        if name.lower() == "cookie":
            raise UsageError("The browser sends only its own cookies: use a storage state.")
        if not (isinstance(value, str) and _VALID_VALUE.fullmatch(value)):
            raise UsageError(f"The value of the header {name} must be one line of text.")


async def add_headers(page: Page, driver: Driver, url: str, headers: Mapping[str, str]) -> None:
    """Send `headers` to the origin of `url` until `page` closes.

    This uses CDP's Fetch domain, whose override ends at each redirect. A Playwright route would
    carry it to the next origin. Fetch does not intercept WebSocket handshakes.
    """
    validate_headers(headers)
    if not is_http_url(url):
        raise UsageError(f"Headers need an http or https URL, and {sanitize_url(url)} is not one.")
    interceptor = _HeaderInterceptor(driver, get_origin(url), headers)
    page_session = await driver.resolve(page.context.new_cdp_session(page))
    await interceptor.intercept_requests(page_session)
    if workers := await ContextWorkers.attach(page, driver):
        await interceptor.intercept_requests(workers.session, workers.find_sender)


class _HeaderInterceptor:
    def __init__(self, driver: Driver, origin: str, headers: Mapping[str, str]) -> None:
        self._driver = driver
        self._origin = origin
        self._headers = dict(headers)

    async def intercept_requests(
        self, session: CDPSession, predicate: Callable[[Params], Awaitable[object]] | None = None
    ) -> None:
        """Add the headers to each request of `session` to the origin that `predicate` accepts."""

        async def continue_request(event: Params) -> None:
            request, params = event["request"], {"requestId": event["requestId"]}
            is_to_origin = get_origin(request["url"]) == self._origin
            if is_to_origin and (predicate is None or await predicate(event)):
                params["headers"] = self._merge_headers(request["headers"])
            # The page may have cancelled the request meanwhile.
            with suppress(PlaywrightError):
                await self._driver.resolve(session.send("Fetch.continueRequest", params))

        def on_request_paused(event: Params) -> None:
            self._driver.spawn(continue_request(event))

        session.on("Fetch.requestPaused", on_request_paused)
        prefixes = self._origin, self._origin.replace("://", "://*@")
        patterns = [{"urlPattern": f"{prefix}/*"} for prefix in prefixes]
        await self._driver.resolve(session.send("Fetch.enable", {"patterns": patterns}))

    def _merge_headers(self, request_headers: Mapping[str, str]) -> list[dict[str, str]]:
        entries = (*request_headers.items(), *self._headers.items())
        merged = {name.lower(): {"name": name, "value": value} for name, value in entries}
        return list(merged.values())

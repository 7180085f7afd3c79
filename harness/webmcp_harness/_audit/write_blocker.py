"""Stops the writes of a page before they reach a server.

A write cannot always be traced to the call that caused it: a tool can pass it to a worker, or to a
queue that the page flushes. So every write is blocked, the page's own included, and the cause only
decides which of them are reported.
"""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

lazy from playwright.async_api import Page, Request, Route

from .._models import Effect
from .._observer.core import ObserverCore
from .._page.context_workers import ContextWorkers
from .._page.frames import Params
from .._page.playwright_error import PlaywrightError
from .._utils.urls import get_origin, is_http_url, sanitize_url
from .reload import reload_page
from .write_policy import SAFE_METHODS, WritePolicy

_INTERCEPTION_TIMEOUT_MS = 1000
_WORKER_REQUEST_PATTERNS = [{"resourceType": "XHR"}, {"resourceType": "Fetch"}]


class Endpoint(NamedTuple):
    """The target of a request."""

    method: str
    url: str
    """The URL without its query."""

    def __str__(self) -> str:
        return f"{self.method} {self.url}"


class WriteBlocker:
    """Aborts the requests of the page of `core` that `policy` counts as writes."""

    def __init__(self, core: ObserverCore, policy: WritePolicy) -> None:
        self._core, self._connection, self._policy = core, core.connection, policy
        self._pages: set[Page] = set()
        self._allowed: set[Endpoint] = set()
        self.blocked_requests: list[Endpoint] = []
        """Each blocked request, in order."""

    @asynccontextmanager
    async def block_writes(self, *, is_page_discarded: bool) -> AsyncIterator[None]:
        """Block writes during the context, or until the page closes if `is_page_discarded`."""
        page, driver = self._connection.page, self._connection.driver
        self._add_page(page)
        self._core.effects.allowed_sockets = self._policy.socket_patterns

        def on_route(route: Route) -> None:
            driver.spawn(self._handle_route(route))

        # The context's route covers popups and service workers. The page's route runs before any
        # route that the user has added to the page.
        for target in page.context, page:
            await driver.resolve(target.route("**/*", on_route))
        workers = await ContextWorkers.attach(page, driver)
        try:
            if workers:
                await self._intercept_shared_workers(workers)
            yield
        finally:
            if not is_page_discarded:
                if workers:
                    await workers.detach()
                self._core.effects.allowed_sockets = None
                for target in page.context, page:
                    with suppress(PlaywrightError):
                        await driver.resolve(target.unroute("**/*", on_route))

    async def wait_for_interception(self, effects: Iterable[Effect], index: int) -> None:
        """Wait briefly until each possible write in `effects` has been blocked or allowed.

        `index` is the length of `blocked_requests` before the effects began.
        The page reports a request when it starts, which is before the browser intercepts it.
        """
        endpoints = set(filter(None, map(get_unsafe_endpoint, effects)))
        deadline = self._connection.now() + _INTERCEPTION_TIMEOUT_MS
        await self._connection.wait_until(
            lambda: endpoints <= self._allowed.union(self.blocked_requests[index:]), deadline
        )

    async def wait_for_writes(self, predicate: Callable[[Endpoint], bool], index: int) -> None:
        """Wait briefly for a write in `blocked_requests[index:]` that satisfies `predicate`."""
        deadline = self._connection.now() + _INTERCEPTION_TIMEOUT_MS
        await self._connection.wait_until(
            lambda: any(map(predicate, self.blocked_requests[index:])), deadline
        )

    def mark_blocked(self, effects: Iterable[Effect], index: int) -> list[Effect]:
        """Return `effects`, with `blocked` set on the requests in `blocked_requests[index:]`."""
        blocked = set(self.blocked_requests[index:])
        return [
            effect.model_copy(update={"blocked": True})
            if self._was_blocked(effect, blocked)
            else effect
            for effect in effects
        ]

    def _was_blocked(self, effect: Effect, blocked: set[Endpoint]) -> bool:
        # A GraphQL endpoint can be both, as it takes queries and mutations. A request to it was
        # then blocked if it has no status.
        endpoint = get_unsafe_endpoint(effect)
        return endpoint in blocked and (endpoint not in self._allowed or not effect.status)

    async def _handle_route(self, route: Route) -> None:
        request, driver = route.request, self._connection.driver
        is_blocked = self._is_own_request(request) and self._screen_request(
            request.method, request.url, request.post_data_buffer
        )
        with suppress(PlaywrightError):
            # With any other error code, a blocked form would leave an error page behind.
            await driver.resolve(route.abort("aborted") if is_blocked else route.fallback())

    async def _intercept_shared_workers(self, workers: ContextWorkers) -> None:
        """Playwright's routes do not see the requests of a shared worker."""
        driver = self._connection.driver

        def on_request_paused(event: Params) -> None:
            driver.spawn(self._handle_paused_request(workers, event))

        workers.session.on("Fetch.requestPaused", on_request_paused)
        params = {"patterns": _WORKER_REQUEST_PATTERNS}
        await driver.resolve(workers.session.send("Fetch.enable", params))
        # Chromium does not intercept a shared worker that is already running, so restart it.
        running = list(filter(self._is_own_shared_worker, await workers.list_targets()))
        for target in running:
            await workers.send("Target.closeTarget", {"targetId": target["targetId"]})
        if running:
            await reload_page(self._core, self._connection.page.url)

    async def _handle_paused_request(self, workers: ContextWorkers, event: Params) -> None:
        request, params = event["request"], {"requestId": event["requestId"]}
        method, url, body = request["method"], request["url"], request.get("postData", "").encode()
        sender = None if method in SAFE_METHODS else await workers.find_sender(event)
        if (
            sender
            and self._is_own_shared_worker(sender)
            and self._screen_request(method, url, body)
        ):
            await workers.send("Fetch.failRequest", params | {"errorReason": "Aborted"})
        else:
            await workers.send("Fetch.continueRequest", params)

    def _screen_request(self, method: str, url: str, body: bytes | None) -> bool:
        """Record a request of the page, and return whether it must be blocked."""
        endpoint = Endpoint(method, sanitize_url(url))
        if is_write := self._policy.is_write(method, url, body):
            self.blocked_requests.append(endpoint)
        elif method not in SAFE_METHODS:
            self._allowed.add(endpoint)
        self._connection.driver.wake()
        return is_write

    def _add_page(self, page: Page) -> None:
        self._pages.add(page)
        page.on("popup", lambda popup: self._add_page(popup))

    def _is_own_request(self, request: Request) -> bool:
        """Whether `request` is from the page or its popups, not another tab of the context."""
        if worker := request.service_worker:
            return self._has_origin_of(worker.url)
        # The request of a new popup has no frame.
        with suppress(PlaywrightError):
            return request.frame.page in self._pages
        return True

    def _is_own_shared_worker(self, target: Params) -> bool:
        return target["type"] == "shared_worker" and self._has_origin_of(target["url"])

    def _has_origin_of(self, worker_url: str) -> bool:
        origins = {get_origin(frame.url) for page in self._pages for frame in page.frames}
        # A worker from a blob or data URL may belong to any page.
        return not is_http_url(worker_url) or get_origin(worker_url) in origins


def get_unsafe_endpoint(effect: Effect) -> Endpoint | None:
    """Return the target of `effect`, if that is an HTTP request which may be a write."""
    is_request = effect.kind in ("request", "beacon", "form-submission")
    if is_request and effect.method not in SAFE_METHODS and is_http_url(effect.url or ""):
        return Endpoint(effect.method or "", sanitize_url(effect.url or ""))
    return None

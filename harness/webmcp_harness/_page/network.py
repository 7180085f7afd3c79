"""Tracks requests through Playwright's events, which alone cover every frame from its start."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Final

lazy from playwright.async_api import CDPSession, Frame, Request, Response

from .._analysis.script import Script
from .._errors import HarnessError
from .._trace import events as ev
from .._utils.lru_cache import LruCache
from .connection import BACKGROUND_TIMEOUT_MS, PageConnection
from .notices import NoticeReporter
from .playwright_error import PlaywrightError
from .resource_tree import iter_pending_code

NETWORK_EVENTS = ("request", "response", "requestfinished", "requestfailed")
_MAX_SCRIPT_BYTES = 16 * 2**20
_MAX_RESPONSES = 1000
_MAX_CACHED_SCRIPTS = 200
_MAX_URL_LENGTH = 2000


class NetworkManager:
    def __init__(self, connection: PageConnection, notices: NoticeReporter) -> None:
        self._connection = connection
        self._page, self._driver = connection.page, connection.driver
        self._notices = notices
        self._ids = itertools.count(1)
        self._request_ids: dict[Request, int] = {}
        """The requests in flight."""
        self._reported_code_urls: LruCache[str, bool] = LruCache(_MAX_RESPONSES)
        self._unreported_requests: dict[str, ev.RequestStarted] = {}
        """By URL. They were found in a renderer, and Playwright has yet to report them."""
        self._committing_request_ids: dict[Frame, int] = {}
        """The navigation request whose document is about to replace each frame's."""
        self._responses: LruCache[str, Response] = LruCache(_MAX_RESPONSES)
        """Of scripts and documents, by URL."""
        self._scripts: LruCache[str, Script | None] = LruCache(_MAX_CACHED_SCRIPTS)
        self._urls_being_read: set[str] = set()
        self._loading_script_count = 0
        self.listeners: Final[Mapping[str, Callable[[Any], None]]] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": lambda request: self._end_requests([request]),
            "requestfailed": self._on_request_failed,
            "framenavigated": self._on_frame_navigated,
            "framedetached": self._end_frame_requests,
        }

    @property
    def source_urls(self) -> list[str]:
        return list(self._responses)

    @property
    def is_loading_scripts(self) -> bool:
        return self._loading_script_count > 0

    def replay(self, events: Iterable[tuple[str, Any]]) -> None:
        """Process the `(name, payload)` events of a popup's committed first navigation."""
        for name, payload in events:
            self.listeners[name](payload)
        self._committing_request_ids.clear()

    async def find_unreported_code(self, session: CDPSession, deadline: float) -> None:
        """Emit the requests for code that the renderer of `session` has sent.

        While a route is set, Playwright reports a request only when the browser has intercepted
        it, or when a service worker has answered it. Nothing else reveals a pending `import()`.
        """
        result = await self._connection.send(session, "Page.getResourceTree", {}, deadline)
        for resource in iter_pending_code(result["frameTree"]):
            url = resource.url
            if url not in self._reported_code_urls and url not in self._unreported_requests:
                self._unreported_requests[url] = event = ev.RequestStarted(
                    id=next(self._ids),
                    url=url[:_MAX_URL_LENGTH],
                    kind=resource.kind,
                    frame_url=resource.frame_url,
                )
                self._connection.emit(event)

    async def read_script(self, url: str) -> Script | None:
        """Return the script or document at `url` as the page received it, without a new request."""
        url = url.partition("#")[0]
        with suppress(HarnessError):
            deadline = self._connection.now() + BACKGROUND_TIMEOUT_MS
            await self._connection.wait_until(lambda: url not in self._urls_being_read, deadline)
        if url in self._urls_being_read:
            return None
        if url not in self._scripts and (response := self._responses.get(url)):
            self._urls_being_read.add(url)
            try:
                self._scripts[url] = await self._read_body(response)
            finally:
                self._urls_being_read.discard(url)
                self._driver.wake()
        return self._scripts.get(url)

    async def _read_body(self, response: Response) -> Script | None:
        # Playwright joins repeated headers, which Chromium accepts if their values are equal.
        length = response.headers.get("content-length", "").partition(",")[0].strip()
        if not length.isdecimal() or int(length) <= _MAX_SCRIPT_BYTES:
            with suppress(PlaywrightError):
                text = (await self._driver.resolve(response.body())).decode(errors="replace")
                return Script(text, is_html=response.request.resource_type == "document")
        return None

    def _on_request(self, request: Request) -> None:
        self._loading_script_count += request.resource_type == "script"
        if started := self._mark_reported(request):
            self._request_ids[request] = started.id
            return
        self._request_ids[request] = request_id = next(self._ids)
        frame = request.frame
        self._connection.emit(
            ev.RequestStarted(
                id=request_id,
                url=request.url[:_MAX_URL_LENGTH],
                kind=request.resource_type,
                method=request.method,
                frame_url=None if frame is self._page.main_frame else frame.url,
            )
        )

    def _mark_reported(self, request: Request) -> ev.RequestStarted | None:
        """Return the event that `find_unreported_code` has emitted for `request`, if any."""
        if request.resource_type not in ("script", "stylesheet"):
            return None
        self._reported_code_urls[request.url] = True
        return self._unreported_requests.pop(request.url, None)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if (request_id := self._request_ids.get(request)) is None:
            return
        url = response.url.partition("#")[0]
        if request.is_navigation_request():
            self._committing_request_ids[request.frame] = request_id
            is_main = request.frame is self._page.main_frame
            if is_main:
                self._responses.clear()
                self._scripts.clear()
                self._reported_code_urls.clear()
            self._connection.frames.on_document_response(url, response.headers, is_main=is_main)
        if request.resource_type in ("script", "document"):
            self._responses[url] = response
            self._scripts.pop(url, None)
        if request.resource_type == "script" and response.status >= 400:
            self._notices.on_script_failed(url, f"HTTP {response.status}")
        self._connection.emit(ev.ResponseStarted(id=request_id, status=response.status))

    def _on_request_failed(self, request: Request) -> None:
        is_script = request.resource_type == "script" and request in self._request_ids
        if is_script and request.failure not in (None, "net::ERR_ABORTED"):
            self._notices.on_script_failed(request.url, str(request.failure))
        self._end_requests([request], failed=True)

    def _on_frame_navigated(self, frame: Frame) -> None:
        # Chromium does not always report the end of a request whose document has closed.
        if request_id := self._committing_request_ids.pop(frame, None):
            self._end_frame_requests(frame, except_id=request_id)

    def _end_frame_requests(self, frame: Frame, *, except_id: int = 0) -> None:
        self._committing_request_ids.pop(frame, None)
        requests = [
            request
            for request, request_id in self._request_ids.items()
            if request.frame is frame and request_id != except_id
        ]
        self._end_requests(requests, failed=True)
        for url, started in list(self._unreported_requests.items()):
            if frame is self._page.main_frame or started.frame_url == frame.url:
                del self._unreported_requests[url]
                self._connection.emit(ev.RequestEnded(id=started.id, failed=True))

    def _end_requests(self, requests: list[Request], *, failed: bool = False) -> None:
        events = []
        for request in requests:
            if (request_id := self._request_ids.pop(request, None)) is not None:
                self._loading_script_count -= request.resource_type == "script"
                events.append(ev.RequestEnded(id=request_id, failed=failed))
                if failed and request.is_navigation_request():
                    self._committing_request_ids.pop(request.frame, None)
            # Playwright reports only the end of a request that began before the observer attached.
            if started := self._mark_reported(request):
                events.append(ev.RequestEnded(id=started.id, failed=failed))
        self._connection.emit(*events)

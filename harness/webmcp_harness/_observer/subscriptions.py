"""Queues events for the user's handlers."""

import inspect
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

from .._errors import UsageError
from .._page.driver import Driver
from .._trace.events import LifecycleName

Handler = Callable[[Any], object]
_EVENT_NAMES = (*get_args(LifecycleName), "toolchange", "waiting", "event", "disconnect")


class Subscriptions:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._handlers: dict[str, list[Handler]] = {name: [] for name in _EVENT_NAMES}
        self._queue: deque[tuple[Handler, object]] = deque()
        self._error: Exception | None = None
        self._deferral_count = 0

    def add_handler(self, name: str, handler: Handler) -> None:
        self._get_handlers(name).append(handler)

    def remove_handler(self, name: str, handler: Handler) -> None:
        if handler in self._get_handlers(name):
            self._handlers[name].remove(handler)

    def has_handlers(self, name: str) -> bool:
        return bool(self._handlers[name])

    def enqueue(self, name: str, payload: object) -> None:
        for handler in self._handlers[name]:
            self.enqueue_for(handler, payload)

    def enqueue_for(self, handler: Handler, payload: object) -> None:
        self._queue.append((handler, payload))

    @contextmanager
    def defer_dispatch(self) -> Iterator[None]:
        """Run no handler until the context has ended and control has returned to the user."""
        self._deferral_count += 1
        try:
            yield
        finally:
            self._deferral_count -= 1
            self._driver.call_later(0, self.dispatch)

    def dispatch(self) -> None:
        """While one handler blocks on the page, a nested dispatch continues with the queue."""
        while self._queue and not self._deferral_count:
            handler, payload = self._queue.popleft()
            try:
                if inspect.isawaitable(result := handler(payload)):
                    self._driver.spawn(self._await_handler(result))
            except Exception as error:
                self._error = self._error or error

    def raise_handler_error(self) -> None:
        """Raise the first exception of a handler in the caller's flow, as Playwright does."""
        error, self._error = self._error, None
        if error:
            raise error

    async def _await_handler(self, result: Awaitable[object]) -> None:
        try:
            await result
        except Exception as error:
            self._error = self._error or error

    def _get_handlers(self, name: str) -> list[Handler]:
        if name not in self._handlers:
            raise UsageError(f"There is no event {name}: choose from {', '.join(_EVENT_NAMES)}.")
        return self._handlers[name]

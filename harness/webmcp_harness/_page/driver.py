"""Abstracts the differences between Playwright's sync and async APIs.

The rest is written once, as coroutines against the async types. Under the sync driver nothing
that they await ever suspends, so `run_sync` runs one to completion in a single step.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from signal import SIGINT, default_int_handler, getsignal, signal
from threading import current_thread, main_thread
from typing import Any, cast

from greenlet import getcurrent
lazy from playwright.sync_api import BrowserContext, Page

from .playwright_error import PlaywrightTimeoutError

Job = Coroutine[Any, Any, object]


class Driver(ABC):
    def __init__(self) -> None:
        self._sleepers: dict[Callable[[], object], float] = {}
        """The function that ends each sleep, and the event loop's earliest time for that."""

    @abstractmethod
    async def resolve[T](self, call: Awaitable[T]) -> T:
        """Return the result of the Playwright `call`."""

    @abstractmethod
    async def sleep(self, timeout_ms: float, min_duration_ms: float = 0) -> None:
        """Let Playwright deliver events until `wake()`, or for `timeout_ms` at most.

        A `wake()` within `min_duration_ms` takes effect at its end, which batches events.
        The sync driver raises Playwright's error if the page crashes or the driver process exits.
        """

    def wake(self) -> None:
        while self._sleepers:
            end_sleep, earliest_time = self._sleepers.popitem()
            loop = asyncio.get_running_loop()
            if loop.time() < earliest_time:
                loop.call_at(earliest_time, end_sleep)
            else:
                end_sleep()

    @contextmanager
    def _register_sleeper(
        self, end_sleep: Callable[[], object], min_duration_ms: float
    ) -> Iterator[None]:
        self._sleepers[end_sleep] = asyncio.get_running_loop().time() + min_duration_ms / 1000
        try:
            yield
        finally:
            self._sleepers.pop(end_sleep, None)

    @abstractmethod
    def spawn(self, job: Job) -> object:
        """Run `job` concurrently with the caller's wait.

        The sync driver blocks until `job` ends. Playwright runs each event handler in its own
        greenlet, so call this as the last step of a handler.
        """

    @abstractmethod
    async def run_shielded(self, job: Job) -> None:
        """Await `job`, which continues if the caller is cancelled."""

    @abstractmethod
    def call_later(self, delay_ms: float, callback: Callable[[], None]) -> None:
        """Run `callback` after `delay_ms`, if the API runs code in the background."""

    @abstractmethod
    def run[T](self, job: Coroutine[Any, Any, T]) -> Any:
        """Return the result of `job` in the sync API, and an awaitable in the async API."""


class AsyncDriver(Driver):
    def __init__(self) -> None:
        super().__init__()
        self._tasks: set[asyncio.Task[object]] = set()

    async def resolve[T](self, call: Awaitable[T]) -> T:
        return await call

    async def sleep(self, timeout_ms: float, min_duration_ms: float = 0) -> None:
        sleeper = asyncio.get_running_loop().create_future()
        with self._register_sleeper(lambda: sleeper.set_result(None), min_duration_ms):
            await asyncio.wait([sleeper], timeout=timeout_ms / 1000)

    def spawn(self, job: Job) -> asyncio.Task[Any]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def run_shielded(self, job: Job) -> None:
        await asyncio.shield(self.spawn(job))

    def call_later(self, delay_ms: float, callback: Callable[[], None]) -> None:
        asyncio.get_running_loop().call_later(delay_ms / 1000, callback)

    def run[T](self, job: Coroutine[Any, Any, T]) -> Any:
        return job


class _WakeUpError(Exception):
    pass


class SyncDriver(Driver):
    def __init__(self, target: Page | BrowserContext) -> None:
        self._target = target
        super().__init__()
        self._wake_count = 0

    async def resolve[T](self, call: Awaitable[T]) -> T:
        return cast(T, call)

    async def sleep(self, timeout_ms: float, min_duration_ms: float = 0) -> None:
        """The sync API has no wait that a handler can end, but leaving an `expect_event` block
        with an exception abandons its wait. That works even while the page is hung."""
        wake_count = self._wake_count
        sleeper = self._target.expect_event("close", timeout=max(timeout_ms, 1))

        def end_sleep() -> None:
            sleeper.__exit__(_WakeUpError, _WakeUpError(), None)

        try:
            # Entering delivers events. A wait abandoned before that is over leaves a warning.
            closed = sleeper.__enter__()
            with self._register_sleeper(end_sleep, min_duration_ms):
                if wake_count != self._wake_count:
                    super().wake()
                with suppress(PlaywrightTimeoutError, asyncio.CancelledError):
                    _ = closed.value
        finally:
            end_sleep()

    def wake(self) -> None:
        self._wake_count += 1
        super().wake()

    def spawn(self, job: Job) -> None:
        # Playwright cancels its pending calls when it stops.
        with suppress(asyncio.CancelledError):
            run_sync(job)

    async def run_shielded(self, job: Job) -> None:
        await job

    def call_later(self, delay_ms: float, callback: Callable[[], None]) -> None:
        """The sync API runs no code between the caller's calls."""

    def run[T](self, job: Coroutine[Any, Any, T]) -> T:
        __tracebackhide__ = True
        if current_thread() is not main_thread():
            return run_sync(job)
        interrupt_handler = _InterruptHandler()
        try:
            return run_sync(job)
        finally:
            interrupt_handler.remove()


class _InterruptHandler:
    """Ctrl-C inside Playwright's dispatcher would kill it, and then no tool could be aborted."""

    def __init__(self) -> None:
        self._caller = getcurrent()
        self._replaces_default = getsignal(SIGINT) is default_int_handler
        if self._replaces_default:
            signal(SIGINT, self._on_interrupt)

    def remove(self) -> None:
        if self._replaces_default:
            signal(SIGINT, default_int_handler)

    def _on_interrupt(self, *_: object) -> None:
        if getcurrent() is self._caller:
            raise KeyboardInterrupt
        asyncio.get_running_loop().call_soon_threadsafe(self._caller.throw, KeyboardInterrupt)


def run_sync[T](job: Coroutine[Any, Any, T]) -> T:
    __tracebackhide__ = True
    try:
        job.send(None)
    except StopIteration as stop:
        return cast(T, stop.value)
    raise RuntimeError("A coroutine suspended under the sync driver.")

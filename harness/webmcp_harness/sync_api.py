"""The observers for Playwright's sync API."""

from collections.abc import Mapping
from typing import Any, Self, Unpack, cast

from playwright.sync_api import BrowserContext, Page

from ._models import CallResult, Snapshot, Tool
from ._observer.call import Call
from ._observer.context import ContextObserverCore
from ._observer.core import ObserverCore
from ._observer.facade import ObserverBase, validate_page
from ._observer.options import AttachOptions, CallOptions, WaitOptions
from ._page.driver import SyncDriver, run_sync
from ._page.headers import add_headers
lazy from ._assertions import ToolAssertions

__all__ = ["ContextObserver", "Observer", "RunningCall", "expect", "send_headers"]

type _CallResult = CallResult[_CallResult]


class RunningCall:
    """The handle of a call that `Observer.start` has sent."""

    def __init__(self, call: Call, driver: SyncDriver) -> None:
        self._call = call
        self._driver = driver

    def wait(self) -> _CallResult:
        """Wait for the result, as `Observer.call` does."""
        return self._driver.run(self._call.wait())

    def cancel(self) -> None:
        """Abort the tool's signal. This works inside an event handler."""
        self._driver.run(self._call.cancel())


class Observer(ObserverBase):
    """Lists and runs the WebMCP tools of one page. Times are milliseconds.

    The methods that wait take these options, which default to those given to `attach`:

    - `heuristic`: what decides that the tools are stable. The default is `"auto"`.
    - `timeout`: the limit of the whole operation. The default is 30,000, and 0 means none.
    - `hold_timeout`: the limit of each of the page's holds. The default is 10,000.
    - `fast_forward`: how far `auto` may advance the page's clock. The default is 0.
    - `ignore_urls`: glob patterns of the requests that `auto` does not wait for.
    """

    def __init__(self, core: ObserverCore) -> None:
        super().__init__(core)
        self.page = cast(Page, core.connection.page)
        self._driver = cast(SyncDriver, core.connection.driver)

    @classmethod
    def attach(cls, page: Page, **options: Unpack[AttachOptions]) -> Self:
        """Observe the Chromium `page`. Attach before it navigates.

        Args:
            engine: `"native"` requires Chromium's own WebMCP.
            legacy: Also provide `navigator.modelContext`.
            draft: Also provide `window.toolManager`, from the specification's draft.
            dialogs: `"accept"` accepts dialogs, which Playwright dismisses by default.
            record: Keep every event, for `trace`.
            agent_info: The default for each call.
            **options: The defaults of the wait options.
        """
        validate_page(page)
        driver = SyncDriver(page)
        core = ObserverCore(cast(Any, page), driver, options)
        driver.run(core.attach())
        return cls(core)

    def goto(self, url: str, **options: Unpack[WaitOptions]) -> Snapshot:
        """Navigate to `url`, wait until the tools are stable, and list them.

        `options` are the wait options. Raises `PageError` if `url` cannot be loaded.
        """
        return self._driver.run(self._core.goto(url, options))

    def snapshot(self, **options: Unpack[WaitOptions]) -> Snapshot:
        """Wait until the tools are stable, and list them. `options` are the wait options."""
        return self._driver.run(self._core.take_snapshot(options))

    def wait_for_tool(self, name: str, *, timeout: float | None = None) -> Tool:
        """Return the tool `name` as soon as any frame has it, even if others are still to come.

        Raises `WaitTimeoutError` after `timeout` milliseconds, by default the observer's.
        """
        return self._driver.run(self._core.wait_for_tool(name, timeout))

    def mark(self, name: str) -> None:
        """Record in `trace` that the agent `name` observes the tools now.

        `lab.compare` scores each name like a heuristic. Requires `record=True`.
        """
        self._driver.run(self._core.mark(name))

    def call(
        self, tool: str | Tool, arguments: Any = None, **options: Unpack[CallOptions]
    ) -> _CallResult:
        """Run a tool, then wait until the tools are stable again.

        A tool that fails raises nothing: the result's `status` gives the outcome.

        Args:
            tool: The tool's name, or a `Tool` from a snapshot.
            arguments: The tool's input. The default is `{}`.
            frame: A Playwright frame, or a tool's `frame_id`, `frame_url` or `origin`.
            validate: False skips the check of `arguments` against the input schema.
            settle: False returns as soon as the tool does, with no snapshot.
            on_progress: Called with each `toolprogress` event of this call.
            agent_info: A JSON value that the page receives as `agentInfo`.
            **options: The wait options.
        """
        return self._driver.run(self._core.call_tool(tool, arguments, options))

    def start(
        self, tool: str | Tool, arguments: Any = None, **options: Unpack[CallOptions]
    ) -> RunningCall:
        """Start `tool` with `arguments`, and return its handle. `options` are those of `call`."""
        call = self._driver.run(self._core.start_call(tool, arguments, options))
        return RunningCall(call, self._driver)

    def detach(self) -> None:
        """Cancel running calls and stop observing. Later documents get no polyfill."""
        self._driver.run(self._core.detach())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()


class ContextObserver:
    """Observes every tab and popup of a browser context, each from its first script."""

    def __init__(self, context: BrowserContext, core: ContextObserverCore[Observer]) -> None:
        self.context = context
        self._core = core
        self._driver = SyncDriver(context)

    @classmethod
    def attach(cls, context: BrowserContext, **options: Unpack[AttachOptions]) -> Self:
        """Observe the current and future pages of `context`.

        `options` are those of `Observer.attach`, and apply to every page.
        """
        core = ContextObserverCore(cast(Any, context), options, SyncDriver, Observer)
        SyncDriver(context).run(core.attach())
        return cls(context, core)

    @property
    def observers(self) -> list[Observer]:
        """The observers of the open pages, oldest first, except those still attaching."""
        return self._core.observers

    def get_observer(self, page: Page) -> Observer:
        """Return the observer of `page`, once it is attached.

        Raises `PageError` if `page` is closed, and `UsageError` if it is in another context.
        """
        return self._driver.run(self._core.get_observer(cast(Any, page)))

    def detach(self) -> None:
        """Detach the observer of every page, and observe no new page."""
        self._driver.run(self._core.detach())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()


def send_headers(page: Page, url: str, headers: Mapping[str, str]) -> None:
    """Add `headers` to each later request of `page` to the origin of `url`, and to no other."""
    run_sync(add_headers(cast(Any, page), SyncDriver(page), url, headers))


def expect(observer: Observer) -> ToolAssertions[None]:
    """Return assertions about the tools of `observer`. Each waits until they are stable."""
    return ToolAssertions(observer)

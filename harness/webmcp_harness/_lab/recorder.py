"""Records a page until its final tools are known."""

from collections.abc import Awaitable, Iterable
from typing import Any, TypedDict, Unpack, overload

from msgspec.structs import replace

from .._errors import UsageError
from .._heuristics.registry import BUILT_IN, HeuristicLike, expand_sweeps
from .._trace import events as ev
from .._trace.file import Trace
from .._utils.urls import sanitize_url
from ..heuristics import Heuristic
from .actions import Action, ActionFailedError, Call, Click, Fill
from .watch import WatchHeuristic
lazy from .. import async_api, sync_api
lazy from .._observer.facade import get_core
lazy from .._observer.options import WaitOptions
lazy from .._page.driver import AsyncDriver
lazy from .._page.playwright_error import PlaywrightError
lazy from .agent import get_agent_name, goto_with_agent, validate_agent
lazy from .throttling import throttle_page

_NOT_EXECUTED_STATUSES = ("not_found", "invalid_input")
_ELEMENT_TIMEOUT_MS = 5000
"""The page is already idle when an action starts, so its element should be there."""


class RecordOptions(TypedDict, total=False):
    """The keyword arguments of `record`."""

    calls: Iterable[tuple[str, Any]]
    """Pairs of tool name and arguments. Each call is made and recorded in order."""
    actions: Iterable[Action]
    """Calls, clicks and fills, which follow `calls` in order."""
    agent: Any
    """`async def agent(page, url)`, which navigates instead of the observer. Async API only."""
    name: str
    """The page's name in results. The default is `url` without its query."""
    heuristics: Iterable[HeuristicLike]
    """The recording is extended while one of these still waits. The default is all built-ins."""
    watch: float
    """Milliseconds of inactivity that end each wait. The default is 5000."""
    latency: float
    """Milliseconds added to each request."""
    cpu_slowdown: float
    """The CPU throttling factor. The default, 1, is no throttling."""


@overload
def record(
    observer: sync_api.Observer, url: str | None = None, **options: Unpack[RecordOptions]
) -> Trace: ...
@overload
def record(
    observer: async_api.Observer, url: str | None = None, **options: Unpack[RecordOptions]
) -> Awaitable[Trace]: ...
def record(observer: Any, url: str | None = None, **options: Unpack[RecordOptions]) -> Any:
    """Record a load of `url`, then each action, and return `observer.trace`.

    With neither `url` nor an action, record the current page, for example after a click. `observer`
    must be attached with `record=True`. `RecordOptions` describes `options`.
    """
    if unknown_options := options.keys() - RecordOptions.__optional_keys__:
        raise UsageError(f"record() has no option {min(unknown_options)}.")
    return get_core(observer).connection.driver.run(_Recorder(observer, options).record(url))


class _Recorder:
    def __init__(self, observer: async_api.Observer, options: RecordOptions) -> None:
        _ = observer.trace  # Raises before the page is loaded if the observer is not recording.
        self._observer, self._core = observer, get_core(observer)
        self._connection = self._core.connection
        self._resolve = self._connection.driver.resolve
        calls = (Call(name, arguments) for name, arguments in options.get("calls", ()))
        self._actions = [*calls, *options.get("actions", ())]
        self._heuristics = expand_sweeps(options.get("heuristics", BUILT_IN))
        self._agent = options.get("agent")
        self._watching = watching = ev.Watching(
            quiet=options.get("watch", 5000),
            timeout=self._core.defaults["timeout"],
            latency=options.get("latency", 0),
            cpu_slowdown=options.get("cpu_slowdown", 1),
            page=options.get("name", ""),
        )
        if not (watching.quiet >= 0 and watching.latency >= 0 and watching.cpu_slowdown >= 1):
            raise UsageError("watch and latency must be 0 or more, and cpu_slowdown 1 or more.")
        if not all(isinstance(action, Call | Click | Fill) for action in self._actions):
            raise UsageError("actions must be lab.Call, lab.Click or lab.Fill objects.")
        if self._agent and not isinstance(self._connection.driver, AsyncDriver):
            raise UsageError("agent needs the async API. With the sync API, use observer.mark().")

    async def record(self, url: str | None) -> Trace:
        watching = self._watching
        if self._agent and not url:
            raise UsageError("agent needs a url to navigate to.")
        async with throttle_page(self._connection, watching.latency, watching.cpu_slowdown):
            # This applies between the waits too, where an action makes its first changes.
            with self._connection.watch_dom():
                if url:
                    watching.page = watching.page or sanitize_url(url)
                    await self._record_load(url)
                elif not self._actions:
                    await self._resolve(self._observer.snapshot(**self._create_wait_options()))
                for action in self._actions:
                    await self._record_action(action)
        return self._observer.trace

    async def _record_load(self, url: str) -> None:
        if self._agent:
            options = self._create_wait_options(agent=get_agent_name(self._agent))
            await goto_with_agent(self._core, validate_agent(self._agent), url, options)
        else:
            await self._resolve(self._observer.goto(url, **self._create_wait_options()))

    async def _record_action(self, action: Action) -> None:
        if isinstance(action, Call):
            options = self._create_wait_options(action="call", target=action.name)
            result = await self._resolve(
                self._observer.call(action.name, action.arguments, **options)
            )
            if result.status in _NOT_EXECUTED_STATUSES:
                result.raise_for_status()
            return
        kind = "click" if isinstance(action, Click) else "fill"
        locator = self._connection.page.locator(action.selector)
        try:
            await self._resolve(
                locator.click(timeout=_ELEMENT_TIMEOUT_MS)
                if isinstance(action, Click)
                else locator.fill(action.text, timeout=_ELEMENT_TIMEOUT_MS)
            )
        except PlaywrightError as error:
            self._connection.raise_if_failed()
            # The later lines are Playwright's log, which quotes the text of a fill.
            cause = error.message.partition("\n")[0].partition(": ")[2].rstrip(":.")
            raise ActionFailedError(f"Cannot {kind} {action.selector}: {cause}.") from None
        options = self._create_wait_options(action=kind, target=action.selector)
        await self._resolve(self._observer.snapshot(**options))

    def _create_wait_options(self, **watching_fields: str) -> WaitOptions:
        """Return the options of a watched wait, which runs in real time."""

        def create_heuristic() -> Heuristic:
            self._connection.emit(watching := replace(self._watching, **watching_fields))
            return WatchHeuristic(watching.quiet, self._heuristics, bool(watching.agent))

        return {"heuristic": create_heuristic, "fast_forward": 0}

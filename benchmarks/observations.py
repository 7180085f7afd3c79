"""Lists a page's tools with the harness or with Playwright alone, and times both identically."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from math import nan
from pathlib import Path
from statistics import median
from time import time
from typing import Literal, NamedTuple

from playwright.sync_api import Error, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from benchmarks.apps import RouteChange
from benchmarks.environment import BenchmarkEnvironment
from benchmarks.measurements import compute_p95
from webmcp_harness.sync_api import Observer

Strategy = Literal["fast-forward", "real time", "load", "networkidle"]
"""The harness's `auto` with or without fast-forward, or one of Playwright's load states."""
AUTO_STRATEGIES: tuple[Strategy, ...] = ("fast-forward", "real time")
STRATEGY_LABELS: dict[Strategy, str] = {
    "fast-forward": "`auto` with fast-forward",
    "real time": "`auto` in real time",
    "load": "`load`",
    "networkidle": "`networkidle`",
}
TRACK_TOOL_CHANGES = Path(__file__).with_name("track_tool_changes.js").read_text()
"""An init script for pages that do not set `lastToolAt` themselves."""
_FAST_FORWARD_MS = 10_000
_LIST_TIMEOUT_MS = 1000
_MIN_P95_SAMPLE_SIZE = 10


class Observation(NamedTuple):
    delay_ms: float | None
    """From the last tool change to the return of the list. None if the list was incomplete."""
    timed_out: bool = False
    duration_ms: float = nan
    """From the start of the navigation or call to the return of the list."""


class ToolList(NamedTuple):
    names: Set[str]
    timed_out: bool = False


class Client(ABC):
    """Drives one page, and waits for its tools with one strategy."""

    def __init__(self, page: Page, timeout_ms: float) -> None:
        self.page = page
        self._timeout_ms = timeout_ms

    def observe_load(self, url: str, expected_tools: Set[str]) -> Observation:
        start_time = time()
        return self._evaluate(self._load(url), expected_tools, start_time)

    def observe_route_change(self, route_change: RouteChange) -> Observation:
        start_time = time()
        tools = self._call(route_change.tool_name)
        return self._evaluate(tools, route_change.expected_tools, start_time)

    def wait_for_tools(self, expected_tools: Set[str]) -> None:
        """Wait until the page has exactly `expected_tools`. Raise `TimeoutError` otherwise."""
        deadline = time() + self._timeout_ms / 1000
        while (names := self._get_registered_names()) != expected_tools:
            if time() > deadline:
                raise TimeoutError(
                    f"{self.page.url} has the tools {sorted(names)} after {self._timeout_ms:g} ms, "
                    f"expected {sorted(expected_tools)}."
                )
            self.page.wait_for_timeout(50)

    @abstractmethod
    def _load(self, url: str) -> ToolList: ...

    @abstractmethod
    def _call(self, tool_name: str) -> ToolList: ...

    def _get_registered_names(self) -> set[str]:
        script = "async () => (await document.modelContext.getTools()).map(({name}) => name)"
        return set(self.page.evaluate(script))

    def _evaluate(
        self, tools: ToolList, expected_tools: Set[str], start_time: float
    ) -> Observation:
        end_time = time()
        delay_ms = None
        if tools.names == expected_tools:
            delay_ms = end_time * 1000 - self.page.evaluate("lastToolAt")
        return Observation(delay_ms, tools.timed_out, (end_time - start_time) * 1000)


class _HarnessClient(Client):
    def __init__(self, observer: Observer, timeout_ms: float) -> None:
        super().__init__(observer.page, timeout_ms)
        self._observer = observer

    def _load(self, url: str) -> ToolList:
        snapshot = self._observer.goto(url, timeout=self._timeout_ms)
        return ToolList({tool.name for tool in snapshot.tools}, snapshot.verdict == "timeout")

    def _call(self, tool_name: str) -> ToolList:
        result = self._observer.call(tool_name, {}, timeout=self._timeout_ms)
        result.raise_for_status()
        snapshot = result.snapshot
        assert snapshot
        return ToolList({tool.name for tool in snapshot.tools}, snapshot.verdict == "timeout")


class _PlaywrightClient(Client):
    def __init__(
        self, page: Page, timeout_ms: float, load_state: Literal["load", "networkidle"]
    ) -> None:
        super().__init__(page, timeout_ms)
        self._load_state = load_state

    def _load(self, url: str) -> ToolList:
        try:
            self.page.goto(url, wait_until=self._load_state, timeout=self._timeout_ms)
        except PlaywrightTimeoutError:
            return ToolList(set(), timed_out=True)
        return self._list_tools()

    def _call(self, tool_name: str) -> ToolList:
        self.page.webmcp.call_tool(tool_name, {})
        # This returns immediately if the document has already reached the state.
        try:
            self.page.wait_for_load_state(self._load_state, timeout=self._timeout_ms)
        except PlaywrightTimeoutError:
            return ToolList(set(), timed_out=True)
        return self._list_tools()

    def _list_tools(self) -> ToolList:
        names: set[str] = set()
        for frame in self.page.frames:
            # A frame can detach, or its permissions policy can disallow tools.
            with suppress(Error):
                names.update(tool["name"] for tool in frame.webmcp.tools(timeout=_LIST_TIMEOUT_MS))
        return ToolList(names)


@contextmanager
def open_client(
    environment: BenchmarkEnvironment, strategy: Strategy, timeout_ms: float = 30_000
) -> Iterator[Client]:
    """Yield a client for a new page in a new browser context."""
    if strategy == "load" or strategy == "networkidle":
        with environment.open_native_page() as page:
            yield _PlaywrightClient(page, timeout_ms, strategy)
    else:
        fast_forward = _FAST_FORWARD_MS if strategy == "fast-forward" else 0
        with environment.open_observer(fast_forward=fast_forward) as observer:
            yield _HarnessClient(observer, timeout_ms)


def get_delays(observations: Sequence[Observation]) -> list[float]:
    return [delay_ms for delay_ms, *_ in observations if delay_ms is not None]


def compute_median_delay(observations: Sequence[Observation]) -> float:
    return median(get_delays(observations) or [nan])


def format_observations(observations: Sequence[Observation]) -> str:
    delays = get_delays(observations)
    parts = [f"{len(delays)}/{len(observations)} complete"]
    if timeout_count := sum(observation.timed_out for observation in observations):
        parts.append(f"{timeout_count} timed out")
    if delays:
        parts.append(f"median {median(delays):,.0f} ms")
    if len(delays) >= _MIN_P95_SAMPLE_SIZE:
        parts.append(f"p95 {compute_p95(delays):,.0f} ms")
    return ", ".join(parts)


def format_delay_ratio(observations: Sequence[Observation], baseline: Sequence[Observation]) -> str:
    """Format `observations`, with their median delay relative to `networkidle`'s `baseline`."""
    text = format_observations(observations)
    if not (get_delays(observations) and get_delays(baseline)):
        return text
    ratio = compute_median_delay(observations) / compute_median_delay(baseline)
    return f"{text} ({ratio:.2f} times `networkidle`'s)"

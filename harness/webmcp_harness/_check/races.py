"""Loads a page again with one request delayed, and compares its tools with the first load's."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from time import monotonic
from typing import NamedTuple

lazy from playwright.async_api import Route

from .._audit.options import AuditConfig
from .._errors import PageError
from .._observer.diagnostics import may_be_partial
from .._page.playwright_error import PlaywrightError
from .._utils.urls import is_http_url, sanitize_url
from ..async_api import Observer
from .report import Finding
from .runner import map_concurrently
from .visit import Visit, visit_page, wait_for_tools

_DELAYED_KINDS = ("script", "fetch", "xhr", "document")
_MAX_OCCURRENCES = 3
"""Later requests to one path are probably polls."""
_MAX_LOADS = 50
_GRACE_PERIOD_MS = 1000
_DUPLICATE = re.compile(r"(\S+) .*was rejected with InvalidStateError: Duplicate")
_FAULTS = {
    "lost": ("is never registered", "Await what it depends on, instead of assuming an order"),
    "duplicated": ("is registered twice", "Register it in one place, after its data is ready"),
    "late": (
        "arrives after the page has declared its tools stable",
        "Await that request before the declaration",
    ),
}


class _Delay(NamedTuple):
    method: str
    url: str
    """Without its query, which may differ between loads."""
    occurrence: int


@dataclass(frozen=True, kw_only=True)
class RaceDetector:
    open_observer: Callable[[str], AbstractAsyncContextManager[Observer]]
    on_status: Callable[[str], None]
    config: AuditConfig
    heuristic: str
    timeout: float
    delay_ms: int
    concurrency: int

    async def find_races(self, url: str, reference: Visit) -> list[Finding]:
        if may_be_partial(reference.snapshot):
            return []
        delays = list(_iter_delays(reference))
        try_delay = partial(self._find_repeatable_faults, url, reference)
        results = await map_concurrently(try_delay, delays[:_MAX_LOADS], self.concurrency)
        first_delays: dict[tuple[str, str], _Delay] = {}
        for delay, faults in zip(delays, results, strict=False):
            for fault in sorted(faults):
                first_delays.setdefault(fault, delay)
        findings = [self._create_finding(url, *key, delay) for key, delay in first_delays.items()]
        if len(delays) > _MAX_LOADS:
            message = f"Only the first {_MAX_LOADS} of its {len(delays)} requests were delayed."
            findings.append(Finding(level="note", code="race-limit", message=message))
        return findings

    async def _find_repeatable_faults(
        self, url: str, reference: Visit, delay: _Delay
    ) -> set[tuple[str, str]]:
        """A page whose tools vary by chance is unlikely to show the same fault twice."""
        self.on_status(f"Delaying {delay.url}")
        faults = await self._find_faults(url, reference, delay)
        return faults and faults & await self._find_faults(url, reference, delay)

    async def _find_faults(self, url: str, reference: Visit, delay: _Delay) -> set[tuple[str, str]]:
        """Return each tool's name with the key of its fault in `_FAULTS`."""
        occurrences, is_released = count(1), asyncio.Event()
        is_released.set()

        async def delay_request(route: Route) -> None:
            is_delayed = route.request.method == delay.method and (
                next(occurrences) == delay.occurrence
            )
            if is_delayed:
                is_released.clear()
                await asyncio.sleep(self.delay_ms / 1000)
            with suppress(PlaywrightError):
                await route.fallback()
            if is_delayed:
                is_released.set()

        try:
            async with self.open_observer(url) as observer:
                await observer.page.route(
                    lambda other: sanitize_url(other) == delay.url, delay_request
                )
                visit = await visit_page(
                    observer, url, heuristic=self.heuristic, timeout=self.timeout
                )
                was_early = not is_released.is_set()
                await is_released.wait()
                # A tool that is merely later than the heuristic's verdict is not lost.
                missing = _get_names(reference) - _get_names(visit)
                deadline = monotonic() * 1000 + reference.snapshot.waited_ms + _GRACE_PERIOD_MS
                if await wait_for_tools(observer, set(missing), deadline) or was_early:
                    visit = replace(visit, snapshot=await observer.snapshot())
        except PageError:
            return set()
        return _compare_visits(reference, visit)

    def _create_finding(self, url: str, tool: str, fault: str, delay: _Delay) -> Finding:
        effect, advice = _FAULTS[fault]
        ordinal = f"request {delay.occurrence} to " if delay.occurrence > 1 else ""
        request = f"{ordinal}{delay.method} {delay.url}"
        options = "--races", f"--race-delay={self.delay_ms}", "--calls=0"
        return Finding(
            level="failure",
            code="race",
            tool=tool,
            message=f"The tool {effect} when {request} is delayed by {self.delay_ms} ms. {advice}.",
            reproduce=self.config.format_command("audit", url, *options),
        )


def _iter_delays(visit: Visit) -> Iterator[_Delay]:
    counts: Counter[tuple[str, str]] = Counter()
    for request in visit.requests:
        is_main_document = request.kind == "document" and request.frame_url is None
        if request.kind in _DELAYED_KINDS and is_http_url(request.url) and not is_main_document:
            key = request.method, sanitize_url(request.url)
            counts[key] += 1
            if counts[key] <= _MAX_OCCURRENCES:
                yield _Delay(*key, counts[key])


def _compare_visits(reference: Visit, delayed: Visit) -> set[tuple[str, str]]:
    expected, actual = _get_names(reference), _get_names(delayed)
    faults = _find_own_faults(delayed) - _find_own_faults(reference)
    faults |= {(name, "duplicated") for name in expected if actual[name] > expected[name]}
    if not may_be_partial(delayed.snapshot):
        faults |= {(name, "lost") for name in expected if not actual[name]}
    return faults


def _get_names(visit: Visit) -> Counter[str]:
    return Counter(tool.name for tool in visit.snapshot.tools)


def _find_own_faults(visit: Visit) -> set[tuple[str, str]]:
    matches = (_DUPLICATE.match(diagnostic.message) for diagnostic in visit.snapshot.diagnostics)
    late_registrations = visit.late_registrations.get_after_declaration()
    return {
        *((match[1], "duplicated") for match in matches if match),
        *((late.tool.name, "late") for late in late_registrations),
    }

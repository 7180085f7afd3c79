"""Extends a recording while a scored heuristic is still waiting, so that its replay can finish."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf

from .._trace import events as ev
from .._trace.state import PageState
from ..heuristics import Decision, Heuristic, Ready, Waiting, when_all

_MAX_EXTENSION_MS = 5000
_MARGIN_MS = 50
"""Recorded after the last heuristic is ready, because a replay's wait starts slightly later."""


class RecordingExtension:
    """Runs each of `heuristics` on the live page. Pass every event to `on`.

    A heuristic that raises is dropped here. Its replay reports the exception.
    """

    def __init__(self, heuristics: Iterable[Callable[[], Heuristic]]) -> None:
        self._factories = heuristics
        self._heuristics: list[Heuristic] = []
        self._deadline = self._finished_at = inf

    def start(self, page: PageState) -> None:
        """Create the heuristics. They get no earlier events, which would delay the wait's start."""
        for create_heuristic in self._factories:
            with suppress(Exception, SystemExit):
                heuristic = create_heuristic()
                heuristic.share_page(page, ())
                self._heuristics.append(heuristic)

    def on(self, event: ev.Event) -> None:
        self._apply(lambda heuristic: heuristic.feed(event))

    def reset(self) -> None:
        """Call this while the page is active. The extension starts at the next `decide`."""
        self._deadline = self._finished_at = inf

    def decide(self, now: float) -> Decision:
        """Wait while a heuristic has a wake time within `_MAX_EXTENSION_MS` of the first call."""
        self._deadline = min(self._deadline, now + _MAX_EXTENSION_MS)
        waiting = [
            (heuristic, decision.wake_at)
            for heuristic, decision in self._apply(lambda heuristic: heuristic.decide(now))
            if isinstance(decision, Waiting)
        ]
        self._heuristics = [heuristic for heuristic, _ in waiting]
        wake_times = [
            time for _, time in waiting if isinstance(time, int | float) and time <= self._deadline
        ]
        if now >= self._deadline:
            return Ready()
        if wake_times:
            self._finished_at = inf
            return Waiting(["a scored heuristic"], min(wake_times))
        self._finished_at = min(self._finished_at, now)
        return when_all(now, {"a scored heuristic": self._finished_at + _MARGIN_MS})

    def _apply[T](self, function: Callable[[Heuristic], T]) -> list[tuple[Heuristic, T]]:
        results = []
        for heuristic in self._heuristics:
            with suppress(Exception, SystemExit):
                results.append((heuristic, function(heuristic)))
        self._heuristics = [heuristic for heuristic, _ in results]
        return results

"""Dispatches each event to the page state, the active heuristics and the recording."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Final

from .._errors import LimitError
from .._heuristics.auto import Auto
from .._heuristics.base import Decision, Heuristic, validate_decision
from .._heuristics.registry import HeuristicLike, create_heuristic, wrap_heuristic_error
from .._trace import events as ev
from .._trace.file import MAX_TRACE_EVENTS
from .._trace.replay_buffer import ReplayBuffer, is_replayed
from .._trace.state import PageState
from .notice_log import NoticeLog


class EventDispatcher:
    def __init__(self, *, record: bool) -> None:
        self.page: Final = PageState()
        self.notice_log: Final = NoticeLog(self.page)
        self._replay_buffer = ReplayBuffer()
        self._heuristics: list[Heuristic] = []
        self._recording: list[ev.Event] | None = [] if record else None

    def dispatch(self, event: ev.Event) -> None:
        self.notice_log.feed(event)
        if is_replayed(event):
            self.page.feed(event)
            self._replay_buffer.append(event)
        for heuristic in self._heuristics:
            heuristic.feed(event)
        if self._recording is not None and len(self._recording) <= MAX_TRACE_EVENTS:
            self._recording.append(event)

    def get_recorded_events(self) -> list[ev.Event] | None:
        if self._recording and len(self._recording) > MAX_TRACE_EVENTS:
            raise LimitError(f"The trace is past its limit of {MAX_TRACE_EVENTS:,} events.")
        return self._recording and list(self._recording)

    @contextmanager
    def subscribe_heuristic(self, specification: HeuristicLike) -> Iterator[Heuristic]:
        """Create a heuristic that gets the past events, and each new one during the context."""
        heuristic: Heuristic
        if specification == "auto":
            heuristic = Auto()
        else:
            name = specification if isinstance(specification, str) else None
            heuristic = _GuardedHeuristic(create_heuristic(specification), name)
        heuristic.share_page(self.page, self._replay_buffer)
        self._heuristics.append(heuristic)
        try:
            yield heuristic
        finally:
            self._heuristics.remove(heuristic)


class _GuardedHeuristic(Heuristic):
    """Defers a heuristic's exception from Playwright's event handlers to the wait."""

    def __init__(self, heuristic: Heuristic, name: str | None) -> None:
        self._heuristic = heuristic
        self._name = name
        self._error: Exception | None = None
        self.watches_dom = heuristic.watches_dom

    def share_page(self, page: PageState, past_events: Iterable[ev.Event]) -> None:
        try:
            self._heuristic.share_page(page, past_events)
        except Exception as error:
            self._error = error

    def feed(self, event: ev.Event) -> None:
        try:
            self._heuristic.feed(event)
        except Exception as error:
            self._error = self._error or error

    def decide(self, now: float) -> Decision:
        try:
            if self._error:
                raise self._error
            return validate_decision(self._heuristic.decide(now))
        except Exception as error:
            # A name may come from the command line, which must print no traceback.
            if self._name:
                raise wrap_heuristic_error(self._name, error) from error
            raise

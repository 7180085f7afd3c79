"""The heuristic used while recording. It is independent of the scored ones, and waits longer."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from math import inf

from .._heuristics.trackers import STREAM_KINDS
from .._trace import events as ev
from .._trace.state import PageState
from ..heuristics import Decision, Heuristic, Ready, Traffic, Waiting, when_all
from .extension import RecordingExtension
from .tool_changes import ToolChangeTracker

_LONG_POLL_MS = 10_000
"""A data request with no response, or a frame that still loads, is then assumed never to end."""
_MAX_REQUESTS_PER_PATTERN = 3
_SYNC_GAP_MS = 2
_MAX_TIMER_DELAY_MS = 10_000
_TIMER_OVERDUE_MS = 1000
"""A timer that is this late counts as paused."""


class WatchHeuristic(Heuristic):
    """Ready `quiet` ms after the last tool change, hold or request that is not a repeat.

    It also waits for the first timer of each call site, for a mark if `awaits_mark`, and for the
    scored `heuristics` as `RecordingExtension` describes.
    """

    watches_dom = True

    def __init__(
        self, quiet: float, heuristics: Iterable[Callable[[], Heuristic]], awaits_mark: bool
    ) -> None:
        self._quiet = quiet
        self._extension = RecordingExtension(heuristics)
        self._awaits_mark = awaits_mark
        self._marked_at = -inf
        self._timer_call_sites: set[tuple[int, int]] = set()
        self._timer_expiry_times: dict[tuple[int, int], float] = {}
        self._tool_changes = ToolChangeTracker()
        self._request_counts: Counter[tuple[str, str]] = Counter()
        self._new_requests = Traffic(self._is_new_request)
        self._awaiting_response = Traffic(lambda request: request.id in self._new_requests.open)
        self._frame_requests = Traffic(
            lambda request: _loads_child_frame(request) and request.id in self._new_requests.open
        )
        self._code_requests = Traffic(
            lambda request: (
                request.brings_code
                and not _loads_child_frame(request)
                and request.id in self._new_requests.open
            )
        )
        self._last_signal_at = self._last_event_at = -inf
        self._last_sync = ev.Synced(asked=-inf)
        self._has_paused = False

    def share_page(self, page: PageState, past_events: Iterable[ev.Event]) -> None:
        super().share_page(page, ())
        for event in past_events:
            self.feed(event)
        self._extension.start(page)

    def on(self, event: ev.Event) -> None:
        for tracker in (
            self._tool_changes,
            self._new_requests,
            self._awaiting_response,
            self._frame_requests,
            self._code_requests,
            self._extension,
        ):
            tracker.on(event)
        if isinstance(event, ev.Synced):
            self._last_sync, self._has_paused = event, False
        else:
            self._last_event_at = event.t
        match event:
            case ev.HoldOpened() | ev.HoldClosed() | ev.Declared() | ev.Synced(observed=True):
                self._last_signal_at = event.t
            case ev.ResponseStarted():
                self._awaiting_response.open.pop(event.id, None)
            case ev.CallMade() | ev.Input():
                self._request_counts.clear()
                self._timer_call_sites.clear()
            case ev.TaskStarted(kind="timer" | "interval") if event.delay <= _MAX_TIMER_DELAY_MS:
                self._add_timer(event)
            case ev.TaskEnded():
                self._timer_expiry_times.pop((event.doc, event.id), None)
            case ev.Marked():
                self._marked_at = event.t

    def decide(self, now: float) -> Decision:
        decision = when_all(now, self._get_conditions())
        if isinstance(decision, Ready):
            decision = self._extension.decide(now)
        else:
            self._extension.reset()
        if isinstance(decision, Ready):
            return decision
        # The observer syncs on `Ready`, and ends the wait only if the next decision is `Ready`.
        # One `Ready` after each burst thus records when a live wait could have been confirmed.
        has_paused, self._has_paused = self._has_paused, True
        if self._last_event_at < self._last_sync.asked:
            return decision
        return Ready() if has_paused else Waiting(decision.blockers, now + _SYNC_GAP_MS)

    def _get_conditions(self) -> dict[str, float]:
        latest_hold = max((hold.t for hold in self.page.holds()), default=-inf)
        active_at = max(
            self.wait.t,
            self._tool_changes.last_change_at,
            self._last_signal_at,
            self._new_requests.last_change,
            latest_hold + self.wait.hold_timeout,
        )
        timer_expiry_times = (
            time
            for (doc, _), time in self._timer_expiry_times.items()
            if doc in self.page.documents
        )
        return {
            f"{self._quiet:g} ms of quiet": active_at + self._quiet,
            "the page's code": self._code_requests.calm_since,
            "a frame": self._frame_requests.get_expiry_time(_LONG_POLL_MS),
            "a response": self._awaiting_response.get_expiry_time(_LONG_POLL_MS),
            "a timer": max(timer_expiry_times, default=-inf),
            "the agent": inf if self._awaits_mark and self._marked_at < self.wait.t else -inf,
        }

    def _add_timer(self, timer: ev.TaskStarted) -> None:
        if (timer.doc, timer.call_site) not in self._timer_call_sites:
            self._timer_call_sites.add((timer.doc, timer.call_site))
            expiry_time = timer.t + timer.delay + _TIMER_OVERDUE_MS
            self._timer_expiry_times[timer.doc, timer.id] = expiry_time

    def _is_new_request(self, request: ev.RequestStarted) -> bool:
        path = request.url.partition("?")[0]
        # Numbered scripts are distinct, but other URLs that differ in digits are one poll.
        pattern_key = "family", path if request.brings_code else re.sub(r"\d+", "", path)
        exact_key = request.method, request.url
        self._request_counts.update((exact_key, pattern_key))
        is_repeat = (
            self._request_counts[exact_key] > 1
            or self._request_counts[pattern_key] > _MAX_REQUESTS_PER_PATTERN
        )
        return not is_repeat and request.kind not in STREAM_KINDS and request.kind != "media"


def _loads_child_frame(request: ev.RequestStarted) -> bool:
    return request.kind == "document" and request.frame_url is not None

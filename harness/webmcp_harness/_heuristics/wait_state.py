"""The steps of a wait, live or replayed. A heuristic's `Ready` counts once the page confirms it."""

from collections.abc import Sequence
from enum import Enum, auto
from math import inf

from .._trace.state import PageState
from .base import Decision, Waiting

_MAX_CONFIRMATION_MS = 1000
"""A heuristic that stays ready this long is accepted, even if frames or scripts keep arriving."""


class WaitAction(Enum):
    SLEEP = auto()
    FAST_FORWARD = auto()
    CONFIRM = auto()
    """Flush the events of every document."""
    OBSERVE = auto()
    """Confirm again and fire `toolobservation`. It is last, so that a listener added by the page's
    last script still receives the event."""
    FINISH = auto()
    TIME_OUT = auto()


class WaitStateMachine:
    def __init__(self, page: PageState, deadline: float) -> None:
        self._page = page
        self._deadline = deadline
        self.blockers: Sequence[str] = ()
        """What the heuristic last waited for."""
        self.ready_since = inf
        self._confirmed_at = -inf
        self._confirmed_code_version: int | None = None
        """Code that arrives after a confirmation has not run yet, so it voids that confirmation."""

    def get_next_action(self, decision: Decision, now: float, has_listeners: bool) -> WaitAction:
        """`has_listeners` says that a document has yet to receive `toolobservation`."""
        is_code_current = self._confirmed_code_version == self._page.code_version
        if isinstance(decision, Waiting):
            self.blockers, self.ready_since = decision.blockers, inf
            if now >= self._deadline:
                return WaitAction.TIME_OUT
            if not decision.fast_forward:
                return WaitAction.SLEEP
            self._confirmed_code_version = self._page.code_version
            return WaitAction.FAST_FORWARD if is_code_current else WaitAction.CONFIRM

        is_confirmed = self._confirmed_at >= self.ready_since and (
            is_code_current or self._confirmed_at > self.ready_since + _MAX_CONFIRMATION_MS
        )
        if is_confirmed and not has_listeners:
            return WaitAction.FINISH
        if now >= self._deadline:
            return WaitAction.TIME_OUT
        self.ready_since = min(self.ready_since, now)
        self._confirmed_at, self._confirmed_code_version = now, self._page.code_version
        return WaitAction.OBSERVE if is_confirmed else WaitAction.CONFIRM

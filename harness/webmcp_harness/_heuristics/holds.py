"""Applies the page's holds to a wait."""

from .._trace.events import HoldOpened, WaitStarted
from .._trace.state import PageState
from .._utils.urls import sanitize_url
from .base import Waiting

_API_NAMES = {
    "scope": "beginToolUpdate()",
    "meta": '<meta name="tool-stability">',
    "promise": "waitForToolsUntil()",
    "observation": "toolobservation's waitUntil()",
}


def describe_hold(hold: HoldOpened) -> str:
    """Return the API that opened `hold`, with its source location if known."""
    return _API_NAMES[hold.kind] + (f" at {sanitize_url(hold.source)}" if hold.source else "")


class HoldTracker:
    """Tracks the holds that expired during the current wait, including those that close later."""

    def __init__(self) -> None:
        self._wait: WaitStarted | None = None
        self._expired: dict[tuple[int, int], HoldOpened] = {}

    def check(self, page: PageState, wait: WaitStarted, now: float) -> Waiting | None:
        """Return `Waiting` if `page` has an open hold that has not expired at `now`, else None.

        `wait` provides the hold timeout.
        """
        if wait is not self._wait:
            self._wait, self._expired = wait, {}
        active_holds = []
        for hold in page.holds():
            expiry = hold.t + wait.hold_timeout
            if now < expiry:
                active_holds.append(hold)
            elif expiry > wait.t:
                self._expired[hold.doc, hold.id] = hold
        if not active_holds:
            return None
        first_expiry = min(hold.t for hold in active_holds) + wait.hold_timeout
        return Waiting([f"hold: {describe_hold(hold)}" for hold in active_holds[:10]], first_expiry)

    def get_expired_holds(self, page: PageState) -> list[HoldOpened]:
        """Return the holds that expired during this wait, in documents that `page` still has."""
        return [hold for hold in self._expired.values() if hold.doc in page.documents]

    def describe_expired(self, page: PageState) -> list[str]:
        """Return a blocker string for each distinct expired hold of `page`."""
        descriptions = (
            f"expired hold: {describe_hold(hold)}" for hold in self.get_expired_holds(page)
        )
        return list(dict.fromkeys(descriptions))

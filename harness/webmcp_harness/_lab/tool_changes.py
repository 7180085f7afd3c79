"""Tracks when a page's tools last changed, ignoring identical re-registrations."""

from math import inf

from .._trace import events as ev

_MAX_REREGISTRATION_GAP_MS = 100
"""A tool that is registered again, unchanged, within this time is not a change."""


class ToolChangeTracker:
    """Pass every event to `on`."""

    def __init__(self) -> None:
        self._tools: dict[int, dict[str, ev.ToolAdded]] = {}
        """The latest registration of each name, removed or not, by document."""
        self._removed_at: dict[tuple[int, str], float] = {}
        self._reregistered_keys: set[tuple[int, str]] = set()
        self._changed_at = -inf

    @property
    def last_change_at(self) -> float:
        """The time of the last change. A removal counts until the tool is registered again."""
        return max(self._changed_at, next(reversed(self._removed_at.values()), -inf))

    def get_final_state(self, end: float) -> tuple[float, list[ev.ToolAdded]]:
        """Return the time of the last change, and the tools that are re-registering at `end`.

        Those were removed just before `end`, and have been re-registered before.
        """
        removals = self._removed_at.items()
        pending_keys = {
            key
            for key, t in removals
            if key in self._reregistered_keys and end - t <= _MAX_REREGISTRATION_GAP_MS
        }
        removed_at = max((t for key, t in removals if key not in pending_keys), default=-inf)
        tools = [self._tools[doc][name] for doc, name in pending_keys if doc in self._tools]
        return max(self._changed_at, removed_at), tools

    def on(self, event: ev.Event) -> None:
        """Update the state from `event`."""
        if type(event) is ev.ToolAdded:
            tools = self._tools.setdefault(event.doc, {})
            previous, tools[event.name] = tools.get(event.name), event
            absent_ms = event.t - self._removed_at.pop((event.doc, event.name), event.t)
            if (
                not previous
                or previous.definition != event.definition
                or absent_ms > _MAX_REREGISTRATION_GAP_MS
            ):
                self._changed_at = event.t
            else:
                self._reregistered_keys.add((event.doc, event.name))
        elif type(event) is ev.ToolRemoved:
            current = self._tools.get(event.doc, {}).get(event.name)
            if current and current.id == event.id:
                self._removed_at[event.doc, event.name] = event.t
        elif type(event) is ev.DocumentClosed and event.doc in self._tools:
            del self._tools[event.doc]
            self._changed_at = event.t

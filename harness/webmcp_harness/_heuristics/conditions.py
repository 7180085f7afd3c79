"""Helpers that express a heuristic as conditions, each with the time at which it is met."""

from collections.abc import Mapping
from math import inf

from .._trace.state import PageState
from .base import Decision, Ready, Waiting


def when_all(now: float, met_at: Mapping[str, float], deadline: float = inf) -> Decision:
    """Return `Ready` if every condition is met at `now`, and otherwise `Waiting`.

    `met_at` maps each condition's name to its time, or to `inf` if that is unknown. The unmet names
    are the blockers. From `deadline` on, unmet conditions give the verdict `timeout`.
    """
    unmet = [name for name, time in met_at.items() if now < time]
    if not unmet:
        return Ready()
    if now >= deadline:
        return Ready("timeout", blockers=unmet)
    wake_at = min(max(met_at.values()), deadline)
    return Waiting(unmet, wake_at if wake_at < inf else None)


def reached(page: PageState, milestone: str) -> float:
    """Return when the main document of `page` reached `milestone`.

    The result is `inf` if it has not, or if a navigation is about to replace it.
    """
    time = page.main.get_milestone_time(milestone) if page.main and not page.navigating else None
    return inf if time is None else time

"""Heuristics that use the page's holds and stability declarations."""

from collections.abc import Iterable
from dataclasses import replace

from .._trace import events as ev
from .._trace.state import PageState
from .base import Decision, Heuristic, Ready, Waiting
from .holds import HoldTracker


class Signal(Heuristic):
    """Ready when the document is parsed and no hold is open, as the stability proposal defines."""

    def __init__(self) -> None:
        self._holds = HoldTracker()
        self._signalled_document_ids: set[int] = set()

    def on(self, event: ev.Event) -> None:
        if isinstance(event, ev.HoldClosed | ev.Declared):
            self._signalled_document_ids.add(event.doc)

    def decide(self, now: float) -> Decision:
        main = self.page.main
        if waiting := self._holds.check(self.page, self.wait, now):
            return waiting
        if not main or self.page.navigating or not main.parsed:
            return Waiting(["the document to be parsed"])
        if expired := self._holds.describe_expired(self.page):
            return Ready("timeout", blockers=expired)
        return Ready(
            "declared" if self._signalled_document_ids & self.page.documents.keys() else "inferred"
        )


class Final(Signal):
    """Like `Signal`, but also waits for `isFinal` or `toolsAreStable()`."""

    def decide(self, now: float) -> Decision:
        decision = super().decide(now)
        if isinstance(decision, Ready) and not (self.page.main and self.page.main.declared):
            return Waiting(["toolsAreStable() or isFinal"])
        return decision


class WithSignal(Heuristic):
    """Wraps `heuristic`: an open hold delays it, and a declaration makes it ready."""

    def __init__(self, heuristic: Heuristic) -> None:
        self.watches_dom = heuristic.watches_dom
        self._heuristic = heuristic
        self._holds = HoldTracker()
        self._is_declaration_current = False

    def share_page(self, page: PageState, past_events: Iterable[ev.Event]) -> None:
        super().share_page(page, past_events)
        self._heuristic.share_page(page, ())

    def on(self, event: ev.Event) -> None:
        self._heuristic.feed(event)
        if isinstance(event, ev.Declared) and self.page.main and event.doc == self.page.main.id:
            self._is_declaration_current = True
        elif isinstance(event, ev.CallMade | ev.Input):
            self._is_declaration_current = False

    def decide(self, now: float) -> Decision:
        if waiting := self._holds.check(self.page, self.wait, now):
            return waiting
        main = self.page.main
        declared = (
            self._is_declaration_current and main and main.declared and not self.page.navigating
        )
        decision = Ready("declared") if declared else self._heuristic.decide(now)
        if isinstance(decision, Ready) and (expired := self._holds.describe_expired(self.page)):
            return replace(decision, verdict="timeout", blockers=expired)
        return decision

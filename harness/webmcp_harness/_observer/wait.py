"""One wait: runs the heuristic after each event, and confirms its "ready" against the page."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf

from .._heuristics.base import FastForward, Heuristic, Ready, Waiting
from .._heuristics.holds import HoldTracker
from .._heuristics.wait_state import WaitAction, WaitStateMachine
from .._page.connection import DocumentGoneError, PageConnection
from .._page.frames import LiveDocument
from .._page.sessions import SessionManager
from .._trace import events as ev
from .._trace.state import PageState

_FINAL_SYNC_TIMEOUT_MS = 500
"""After the deadline, for a responsive page to flush its events."""
_MAX_CODE_SEARCHES = 3
_BARRED_FRAME_TIMEOUT_MS = 250
_BUSY_BLOCKER_COUNT = 4
_BUSY_DECISION_INTERVAL_MS = 15
"""With that many blockers the wait is far from its end, and deciding would slow the page down."""
_MAIN_THREAD_BLOCKER = "the page's main thread, which is busy"

_logger = logging.getLogger(__name__)


class Wait:
    def __init__(
        self,
        connection: PageConnection,
        sessions: SessionManager,
        page: PageState,
        heuristic: Heuristic,
        started: ev.WaitStarted,
        on_waiting: Callable[[Sequence[str]], None],
    ) -> None:
        self._connection = connection
        self._sessions = sessions
        self._page = page
        self._heuristic = heuristic
        self._started = started
        self._on_waiting = on_waiting
        self._holds = HoldTracker()
        self._listening_documents: list[LiveDocument] = []
        self._observed_ids: set[int] = set()
        self._blockers: Sequence[str] = ()
        self._synced_ids: set[int] = set()
        self._advanced_ids: set[int] = set()

    async def wait_until_stable(self, deadline: float) -> Ready:
        connection, state = self._connection, WaitStateMachine(self._page, deadline)
        has_searched_sources = False
        while True:
            decision = self._decide()
            action = state.get_next_action(
                decision, connection.now(), bool(self._listening_documents)
            )
            if action is WaitAction.TIME_OUT:
                return await self._time_out(state.blockers)
            if isinstance(decision, Waiting) and action is not WaitAction.CONFIRM:
                self._report_blockers(decision.blockers)
                if decision.fast_forward:
                    await self._fast_forward(decision.fast_forward, deadline)
                    continue
                wake_at = inf if decision.wake_at is None else decision.wake_at
                is_busy = len(decision.blockers) >= _BUSY_BLOCKER_COUNT
                interval_ms = _BUSY_DECISION_INTERVAL_MS if is_busy else 0
                await connection.wait_for_event(min(wake_at, deadline), interval_ms)
            elif isinstance(decision, Waiting) or action is not WaitAction.FINISH:
                try:
                    await self.sync_documents(deadline, observe=action is WaitAction.OBSERVE)
                except TimeoutError:
                    return Ready("timeout", blockers=[_MAIN_THREAD_BLOCKER])
            elif self._page.tool_count or has_searched_sources:
                return decision
            else:
                has_searched_sources = True
                # Not earlier, because reading every script slows down a page that is loading.
                await self._sessions.sources.request_search(deadline, lambda: self._page.tool_count)

    async def sync_documents(self, deadline: float, *, observe: bool = False) -> None:
        """Flush the events of every document. If `observe`, fire `toolobservation` first."""
        connection, asked = self._connection, self._connection.now()
        observed_documents, self._listening_documents = (
            self._listening_documents if observe else [],
            [],
        )
        for document in list(connection.frames.documents.values()):
            with suppress(DocumentGoneError):
                await self._sync_document(
                    document, deadline, observe=document in observed_documents
                )
        self._sessions.inspector.search_shadow_roots(deadline - connection.now())
        if not await connection.wait_until(lambda: not connection.has_blocking_jobs, deadline):
            raise TimeoutError
        await self._find_unreported_code(deadline)
        listens, observed = bool(self._listening_documents), bool(observed_documents)
        connection.emit(ev.Synced(asked=round(asked, 3), listens=listens, observed=observed))

    def get_expired_holds(self) -> list[ev.HoldOpened]:
        """Return the holds that expired during this wait, and older ones that are still open."""
        latest = self._connection.now() - self._started.hold_timeout
        still_open = [hold for hold in self._page.holds() if hold.t <= latest]
        return self._holds.get_expired_holds(self._page) + still_open

    async def _find_unreported_code(self, deadline: float) -> None:
        """Search again if a task ended meanwhile, because it may have started an import."""
        for _ in range(_MAX_CODE_SEARCHES):
            activity_step = self._page.tasks.activity_step
            documents = self._connection.frames.documents.values()
            for session in {document.session for document in documents if not document.barred}:
                with suppress(DocumentGoneError):
                    await self._sessions.network.find_unreported_code(session, deadline)
            if activity_step == self._page.tasks.activity_step:
                return

    async def _fast_forward(self, request: FastForward, deadline: float) -> None:
        connection, document_id = self._connection, request.document_id
        document = connection.frames.documents[self._page.documents[document_id].opened.frame]
        parameters = {
            "duration": request.duration,
            "lastTaskId": request.last_task_id,
            "ignoredCallSites": request.ignored_call_sites,
            "isFirst": document_id not in self._advanced_ids,
            "isLast": request.is_last,
        }
        self._advanced_ids.add(document_id)
        reply = None
        if not document.unresponsive:
            with suppress(TimeoutError, DocumentGoneError):
                reply = await connection.send_command(document, "advance", parameters, deadline)
        if not reply:
            connection.emit(ev.ClockAdvanced(doc=document_id, idle=True))

    def _decide(self) -> Ready | Waiting:
        now = self._connection.now()
        self._holds.check(self._page, self._started, now)
        return self._heuristic.decide(now)

    async def _sync_document(
        self, document: LiveDocument, deadline: float, *, observe: bool
    ) -> None:
        if document.unresponsive or document.id not in self._page.documents:
            return
        if observe:
            self._observed_ids.add(document.id)
        frame_deadline = (
            self._connection.now() + _BARRED_FRAME_TIMEOUT_MS if document.barred else inf
        )
        # A declaration during the load covers the queued tasks, such as painting.
        immediate = self._started.reason == "goto" and bool(
            self._page.documents[document.id].declared
        )
        is_first = self._started.reason != "goto" and document.id not in self._synced_ids
        self._synced_ids.add(document.id)
        try:
            listens = await self._connection.sync(
                document,
                min(deadline, frame_deadline),
                observe=observe,
                immediate=immediate,
                is_first=is_first,
            )
        except TimeoutError:
            if frame_deadline > deadline:
                raise
            document.unresponsive = True
        else:
            if listens and document.id not in self._observed_ids:
                self._listening_documents.append(document)

    async def _time_out(self, blockers: Sequence[str]) -> Ready:
        # Chromium queues commands while the main frame is between documents.
        if not self._page.navigating:
            deadline = self._connection.now() + _FINAL_SYNC_TIMEOUT_MS
            try:
                await self.sync_documents(deadline)
                if self._listening_documents:
                    await self.sync_documents(deadline, observe=True)
            except TimeoutError:
                blockers = [*blockers, _MAIN_THREAD_BLOCKER]
        return Ready("timeout", blockers=blockers or ["the final sync with the page"])

    def _report_blockers(self, blockers: Sequence[str]) -> None:
        if blockers != self._blockers:
            self._blockers = blockers
            _logger.debug("Waiting for %d blockers", len(blockers))
            self._on_waiting(blockers)

"""Runs a wait, and builds the snapshot at its end."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Literal

from .._errors import LimitError, UsageError
from .._heuristics.base import Ready
from .._models import Snapshot
from .._page.connection import PageConnection
from .._page.context_memory import get_context_memory
from .._page.sessions import SessionManager
from .._trace import events as ev
from .diagnostics import collect_diagnostics
from .dispatcher import EventDispatcher
from .options import CallOptions
from .registry import ToolRegistry
from .subscriptions import Subscriptions
from .wait import Wait

type WaitReason = Literal["goto", "snapshot", "call"]

_logger = logging.getLogger(__name__)


class Snapshotter:
    def __init__(
        self,
        connection: PageConnection,
        sessions: SessionManager,
        dispatcher: EventDispatcher,
        registry: ToolRegistry,
        subscriptions: Subscriptions,
        *,
        requires_native_engine: bool,
    ) -> None:
        self._connection = connection
        self._sessions = sessions
        self._dispatcher = dispatcher
        self._page = dispatcher.page
        self._registry = registry
        self._subscriptions = subscriptions
        self._requires_native_engine = requires_native_engine
        self._context_effects = get_context_memory(connection.page.context).effects

    async def take_snapshot(
        self,
        reason: WaitReason,
        options: CallOptions,
        deadline: float,
        action: Callable[[], Awaitable[None]] | None = None,
    ) -> Snapshot:
        """Run `action`, wait until the tools are stable or until `deadline`, and list them."""
        connection, effects = self._connection, self._page.tasks.effects
        connection.raise_if_failed()
        with self._dispatcher.subscribe_heuristic(options["heuristic"]) as heuristic:
            if keys := self._context_effects.get_keys_unknown_to(effects):
                connection.emit(ev.EffectlessCallSites(keys=tuple(keys)))
            started = ev.WaitStarted(
                reason=reason,
                hold_timeout=options["hold_timeout"],
                fast_forward=options["fast_forward"] or 0,
                ignore_urls=tuple(options["ignore_urls"]),
            )
            connection.emit(started)
            wait = Wait(
                connection, self._sessions, self._page, heuristic, started, self._on_waiting
            )
            verdict = None
            try:
                with connection.watch_dom() if heuristic.watches_dom else nullcontext():
                    await self._sessions.navigations.disable_if_idle()
                    if action:
                        await action()
                    elif heuristic.watches_dom:
                        with suppress(TimeoutError):
                            await wait.sync_documents(deadline)
                    ready = await wait.wait_until_stable(deadline)
                verdict = ready.verdict
            finally:
                connection.emit(ended := ev.WaitEnded(verdict=verdict))
                self._context_effects.merge(effects)

        waited_ms = round(ended.t - started.t, 1)
        _logger.debug("The %s wait ended as %s after %s ms", reason, verdict, waited_ms)
        self._raise_if_unusable()
        self._subscriptions.raise_handler_error()
        return self._create_snapshot(reason, ready, waited_ms, wait.get_expired_holds())

    def _create_snapshot(
        self, reason: WaitReason, ready: Ready, waited_ms: float, expired_holds: list[ev.HoldOpened]
    ) -> Snapshot:
        tools, schema_diagnostics = self._registry.list_tools()
        documents, main = self._connection.frames.documents.values(), self._page.main
        unresponsive_urls = [document.opened.url for document in documents if document.unresponsive]
        diagnostics = collect_diagnostics(
            self._page,
            self._dispatcher.notice_log,
            expired_holds,
            unresponsive_urls,
            repeat_errors=reason != "call",
        )
        return Snapshot.model_construct(
            url=main.url if main else self._connection.page.url,
            status=main.status if main else None,
            tools=tools,
            verdict=ready.verdict,
            waited_ms=waited_ms,
            blockers=list(ready.blockers),
            pending=list(ready.pending),
            ignored=list(ready.ignored),
            diagnostics=diagnostics + schema_diagnostics,
        )

    def _raise_if_unusable(self) -> None:
        for document in self._page.documents.values():
            for notice in document.notices:
                if notice.code == "too-many-tools":
                    raise LimitError(f"The page is past the limit of {notice.detail} tools.")
        engine = self._page.main.engine if self._page.main else None
        if self._requires_native_engine and engine and engine.name == "polyfill":
            raise UsageError(
                "This browser has no native WebMCP: launch a Chromium that has it, with "
                "--enable-features=WebMCP."
            )

    def _on_waiting(self, blockers: Sequence[str]) -> None:
        self._subscriptions.enqueue("waiting", list(blockers))
        self._subscriptions.dispatch()

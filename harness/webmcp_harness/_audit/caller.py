"""Calls one tool repeatedly, and keeps its page fit for the next call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .._models import CallResult, Effect, Tool
from .._observer.core import ObserverCore
from .._observer.effects import EffectLog
from .._observer.options import FAST_FORWARD_MS, CallOptions
from .._trace.events import ClockAdvanced, Event, Lifecycle
from .reload import reload_page
from .write_blocker import Endpoint, WriteBlocker

_HEURISTIC = "auto:trust_declarations=false"
"""A declaration would keep the page's own timers from running, and they may flush a write."""
_REAL_TIME_MS = 1000
"""After this, a call is fast-forwarded, which tells a tool that waits from one that hangs."""
_SETTLE_TIMEOUT_MS = 5000
_HUNG_SETTLE_TIMEOUT_MS = 500


@dataclass(frozen=True)
class Trial:
    arguments: dict[str, Any]
    result: CallResult
    log: EffectLog
    """It keeps growing after the call has ended."""
    write_index: int
    """The number of writes that had been blocked before the call."""
    concurrent_writes: list[Endpoint]
    """The writes that were blocked while the tool ran, whatever caused them."""
    duration_ms: float
    """On the page's clock, so it includes fast-forwarded time."""


class ToolUnavailableError(Exception):
    """An earlier call has removed the tool, and a reload does not bring it back."""


class ToolCaller:
    def __init__(self, core: ObserverCore, blocker: WriteBlocker, tool: Tool, url: str) -> None:
        """`url` is that of the page on which `tool` was listed."""
        self._core, self._blocker, self._url = core, blocker, url
        self.tool = tool
        self.call_count = 0
        self._unsettled: list[Trial] = []
        self._has_hung = False

    async def call(
        self, arguments: dict[str, Any], timeout: float, *, cancel: bool = False
    ) -> Trial:
        """Run the tool without waiting for the page. If `cancel`, abort it once it has started."""
        trial = await self._run_trial(arguments, timeout, cancel)
        if trial.result.status == "not_found":
            await self._reload_page()
            trial = await self._run_trial(arguments, timeout, cancel)
        if trial.result.status == "not_found":
            raise ToolUnavailableError
        self.call_count += 1
        self._unsettled.append(trial)
        self._has_hung |= trial.result.status == "timeout"
        if trial.result.status == "awaiting_submit":
            await self._core.connection.driver.resolve(trial.result.cancel())
        is_frozen = self._has_hung and self._core.connection.last_command_timed_out
        if is_frozen or _has_left_document(trial):
            await self.settle()
        return trial

    async def settle(self) -> None:
        """Run the page's pending work, so that the late effects of the calls have happened."""
        trials, self._unsettled = self._unsettled, []
        timeout = _HUNG_SETTLE_TIMEOUT_MS if self._has_hung else _SETTLE_TIMEOUT_MS
        await self._core.take_snapshot(
            {"heuristic": _HEURISTIC, "fast_forward": FAST_FORWARD_MS, "timeout": timeout}
        )
        connection = self._core.connection
        deadline = connection.now() + _HUNG_SETTLE_TIMEOUT_MS
        for trial in trials:
            await trial.log.wait_for_responses(connection, deadline)
        if trials:
            effects = (effect for trial in trials for effect in trial.log.get_effects())
            await self._blocker.wait_for_interception(effects, trials[0].write_index)
        if any(map(needs_reload, trials)):
            await self._reload_page()

    @contextmanager
    def record_events(self) -> Iterator[list[Event]]:
        events: list[Event] = []
        self._core.add_handler("event", events.append)
        try:
            yield events
        finally:
            self._core.remove_handler("event", events.append)

    def get_effects(self, trial: Trial) -> list[Effect]:
        return self._blocker.mark_blocked(trial.log.get_effects(), trial.write_index)

    async def _run_trial(self, arguments: dict[str, Any], timeout: float, cancel: bool) -> Trial:
        core, write_index = self._core, len(self._blocker.blocked_requests)
        options: CallOptions = {"timeout": timeout, "settle": False, "validate": False}
        core.effects.last_log = None
        call, skipped_ms = await core.start_call(self.tool, arguments, options), 0.0
        if cancel:
            await call.cancel()
        elif self.tool.kind == "script" and timeout > _REAL_TIME_MS:
            deadline = core.connection.now() + _REAL_TIME_MS
            if not await core.connection.wait_until(lambda: not call.expects_messages, deadline):
                skipped_ms = await self._run_timers(timeout, timeout - _REAL_TIME_MS)
        result = await call.wait()
        log = core.effects.last_log or EffectLog()
        writes = self._blocker.blocked_requests[write_index:]
        return Trial(arguments, result, log, write_index, writes, result.duration_ms + skipped_ms)

    async def _run_timers(self, fast_forward: float, timeout: float) -> float:
        """Fast-forward the page, and return the skipped time in milliseconds."""
        with self.record_events() as events:
            await self._core.take_snapshot(
                {"heuristic": _HEURISTIC, "fast_forward": fast_forward, "timeout": timeout}
            )
        # The page's other timers go on running after the tool has ended.
        during_call = takewhile(lambda event: not _is_call_end(event), events)
        return sum(event.ms for event in during_call if isinstance(event, ClockAdvanced))

    async def _reload_page(self) -> None:
        self._has_hung = False
        snapshot = await reload_page(self._core, self._url)
        # A frame has a new id in the new document.
        identity = self.tool.name, self.tool.origin, self.tool.main_frame
        for tool in snapshot.tools:
            if (tool.name, tool.origin, tool.main_frame) == identity:
                self.tool = self.tool.model_copy(update={"frame_id": tool.frame_id})
                return


def is_document_navigation(effect: Effect) -> bool:
    return effect.kind == "navigation" and "same-document" not in (effect.method or "")


def needs_reload(trial: Trial) -> bool:
    # The open request of a hung call would keep the page's clock from being advanced.
    return trial.result.status == "timeout" or _has_left_document(trial)


def _has_left_document(trial: Trial) -> bool:
    effects = trial.log.get_effects()
    return trial.result.status == "navigated" or any(map(is_document_navigation, effects))


def _is_call_end(event: Event) -> bool:
    return isinstance(event, Lifecycle) and event.name in ("toolcomplete", "toolerror")

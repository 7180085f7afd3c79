"""One call, from finding its tool to its result. The tool runs at most once."""

import itertools
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from .._errors import HarnessError, UsageError
from .._models import (
    CallEvent,
    CallHandles,
    CallResult,
    Diagnostic,
    Snapshot,
    Status,
    Tool,
    ToolError,
)
from .._page.connection import DocumentGoneError, PageConnection
from .._page.frames import LiveDocument
from .._page.messages import CallEnded, FormFilled
from .._page.navigation_interceptor import NavigationInterceptor
from .._page.popups import PopupTracker
from .._schemas.check import check_value
from .._trace import events as ev
from .._trace.state import PageState
from .._utils import values
from . import outcomes
from .call_log import CallLog
from .destination import read_json_ld, wait_for_submission
from .effects import EffectLog, EffectRouter
from .options import CallOptions, SubmitOptions, resolve_options
from .registry import ToolRegistry
from .snapshotter import Snapshotter, WaitReason
from .subscriptions import Subscriptions

_CANCEL_TIMEOUT_MS = 700
"""The timeout for the page to confirm that the tool has stopped."""
_CLEANUP_TIMEOUT_MS = 400
"""The timeout for the page to become stable after a tool has timed out."""
_CHUNK_LENGTH = 2**18
"""Playwright takes quadratic time to read one message, and cannot time out meanwhile."""
_call_numbers = itertools.count(1)
_logger = logging.getLogger(__name__)


class CallState(Enum):
    UNSENT = auto()
    """The call has not been sent, or the page has replied that it no longer has the tool."""
    RUNNING = auto()
    AWAITING_SUBMIT = auto()
    ENDED = auto()
    """The page has reported the outcome."""
    DOCUMENT_CLOSED = auto()
    """The tool's document closed without reporting an outcome."""


@dataclass(frozen=True)
class CallEnvironment:
    """The components that the calls of one page use."""

    connection: PageConnection
    page: PageState
    registry: ToolRegistry
    subscriptions: Subscriptions
    snapshotter: Snapshotter
    navigations: NavigationInterceptor
    popups: PopupTracker
    popup_timeout_ms: float
    """How long a call waits for Playwright to report the pages that it opened."""
    effects: EffectRouter
    active_calls: dict[str, Call] = field(default_factory=dict)
    """By id: the calls that the page may still send a message about."""


class Call:
    def __init__(
        self, environment: CallEnvironment, tool: str | Tool, arguments: Any, options: CallOptions
    ) -> None:
        """`options` has every key."""
        if not isinstance(arguments, dict | list | None):
            raise UsageError(f"The arguments must be a dict, not {type(arguments).__name__}.")
        self._environment = environment
        self._connection, self._registry = environment.connection, environment.registry
        self._options = options
        self._deadline = self._connection.now() + options["timeout"]
        self._tool_name = tool if isinstance(tool, str) else tool.name
        self._frame = options["frame"] if isinstance(tool, str) else tool.frame_id
        self._origin = None if isinstance(tool, str) else tool.origin
        self._log = CallLog({} if arguments is None else arguments, options["agent_info"])
        self._effects = EffectLog()
        self._state = CallState.UNSENT
        self._id = ""
        self._document: LiveDocument | None = None
        self._sent_at = self._connection.now()
        self._is_awaiting_reply = False
        self._initial_definitions = self._registry.get_definitions() if options["settle"] else None
        self._opened_windows = environment.popups.start_recording()
        self._cancellation_status: Status | None = None
        self._result: CallResult | None = None

    @property
    def _is_active(self) -> bool:
        return self._state in (CallState.RUNNING, CallState.AWAITING_SUBMIT)

    @property
    def expects_messages(self) -> bool:
        """A reply can arrive after the event that closed its document."""
        return self._is_active or self._is_awaiting_reply

    def is_in_document(self, document_id: int) -> bool:
        return self._document is not None and self._document.id == document_id

    def on_message(self, message: CallEnded | FormFilled) -> None:
        if isinstance(message, FormFilled):
            self._log.record_filled_form(message)
            if self._is_active:
                self._set_state(CallState.AWAITING_SUBMIT)
        elif message.status == "missing":
            self._set_state(CallState.UNSENT)
        else:
            self._log.record_end(message)
            self._set_state(CallState.ENDED)

    def on_document_closed(self) -> None:
        if self._is_active:
            self._set_state(CallState.DOCUMENT_CLOSED)

    def on_lifecycle_event(self, event: ev.Lifecycle) -> CallEvent:
        call_event = self._log.record_lifecycle_event(event)
        if event.name == "toolprogress" and (handler := self._options["on_progress"]):
            self._environment.subscriptions.enqueue_for(handler, call_event)
        return call_event

    async def start(self, *, detached: bool) -> None:
        """Send the call, or store the result that says why it was not sent.

        If `detached`, the page replies before the tool runs, and enforces the deadline itself.
        """
        self._connection.raise_if_failed()
        try:
            if tool := self._find_tool():
                await self._send(tool, detached)
            await self._send_when_stable(detached)
        except BaseException:
            await self._abort()
            raise

    async def wait(self) -> CallResult:
        self._environment.subscriptions.dispatch()
        if not self._result:
            # The time between `start` and `wait` is not deducted from the wait for stability.
            settle_deadline = self._connection.now() + self._options["timeout"]
            try:
                await self._wait_for_outcome()
            except BaseException:
                await self._abort()
                raise
            self._result = self._result or await self._collect_result(settle_deadline)
        self._environment.subscriptions.raise_handler_error()
        return self._result

    async def cancel(self, status: Status = "cancelled") -> None:
        """Abort the tool's signal. Unless the tool ends first, the result has `status`."""
        connection = self._connection
        if not self._document or not self._is_active or self._cancellation_status:
            return
        self._cancellation_status = status
        connection.driver.wake()  # A navigation that this call delays would block the command.
        with suppress(TimeoutError, DocumentGoneError, HarnessError):
            deadline = connection.now() + _CANCEL_TIMEOUT_MS
            await connection.send_command(self._document, "cancel", {"callId": self._id}, deadline)
            # On the native engine, the cancellation goes through the browser process.
            await connection.wait_until(lambda: not self._is_active, deadline)
        self._deadline = min(self._deadline, connection.now())
        connection.driver.wake()

    def submit_form(self, options: Mapping[str, Any]) -> Any:
        return self._connection.driver.run(self._end_form(options, submit=True))

    def cancel_form(self) -> Any:
        return self._connection.driver.run(self._end_form({}, submit=False))

    def _set_state(self, state: CallState) -> None:
        _logger.debug("Call %s: %s -> %s", self._id, self._state.name, state.name)
        self._state = state

    def _find_tool(self) -> ev.ToolAdded | None:
        return self._registry.find_tool(self._tool_name, self._frame, self._origin)

    async def _take_snapshot(self, reason: WaitReason, deadline: float) -> Snapshot:
        return await self._environment.snapshotter.take_snapshot(reason, self._options, deadline)

    async def _send_when_stable(self, detached: bool) -> None:
        while self._state is CallState.UNSENT and not self._result:
            snapshot = await self._take_snapshot("snapshot", self._deadline)
            if self._initial_definitions is not None:
                self._initial_definitions = self._registry.get_definitions()
            tool = self._find_tool()
            if tool and self._connection.now() < self._deadline:
                await self._send(tool, detached)
            else:
                self._result = self._create_missing_tool_result(snapshot)

    async def _send(self, tool: ev.ToolAdded, detached: bool) -> None:
        """The state is `UNSENT` afterwards if `tool` did not run."""
        connection, active_calls = self._connection, self._environment.active_calls
        if self._options["validate"] and not self._validate_arguments(tool):
            return
        frame_id = self._environment.page.documents[tool.doc].opened.frame
        document = connection.frames.documents[frame_id]
        try:
            page_deadline = await connection.convert_to_page_time(document, self._deadline)
        except TimeoutError, DocumentGoneError:
            return
        self._id, self._document = f"harness-{next(_call_numbers)}", document
        try:
            last_chunk = await self._upload_arguments(document, page_deadline)
        except DocumentGoneError:
            return
        except TimeoutError:
            self._result = self._create_result(
                *outcomes.describe_cancellation("timeout", False, self._options["timeout"])
            )
            return
        request = {
            "callId": self._id,
            "name": tool.name,
            "toolId": tool.id,
            "inputSchema": tool.input_schema,
            "input": last_chunk,
            "agentInfo": self._options["agent_info"],
            "deadline": page_deadline,
            "detached": detached,
            "allowedSockets": self._environment.effects.allowed_sockets,
        }
        self._environment.effects.add_log(self._id, self._effects)
        self._set_state(CallState.RUNNING)
        active_calls[self._id], self._is_awaiting_reply = self, True
        try:
            # A form's call ends before its submission navigates.
            if tool.kind == "script":
                await self._delay_navigations(document)
            connection.emit(call_made := ev.CallMade(call_id=self._id, tool_name=tool.name))
            self._sent_at = call_made.t
            await connection.send_command(document, "call", request, self._deadline)
        except TimeoutError:
            pass
        except DocumentGoneError as error:
            if not error.delivered:
                self._set_state(CallState.UNSENT)
        finally:
            self._is_awaiting_reply = False
            if not self.expects_messages:
                active_calls.pop(self._id)

    async def _upload_arguments(self, document: LiveDocument, page_deadline: float) -> str:
        """Send all but the last chunk of the arguments, and return that one."""
        text, offset = self._log.arguments_json, 0
        while len(text) - offset > _CHUNK_LENGTH:
            if self._connection.now() >= self._deadline:
                raise TimeoutError
            chunk = text[offset : offset + _CHUNK_LENGTH]
            request = {"callId": self._id, "chunk": chunk, "deadline": page_deadline}
            await self._connection.send_command(document, "appendInput", request, self._deadline)
            offset += _CHUNK_LENGTH
        return text[offset:]

    async def _delay_navigations(self, document: LiveDocument) -> None:
        def is_running() -> bool:
            return self._state is CallState.RUNNING and not self._cancellation_status

        # The command that follows fails in the same way, and is handled there.
        with suppress(TimeoutError, DocumentGoneError):
            navigations = self._environment.navigations
            await navigations.delay_navigations(document, is_running, self._deadline)

    def _validate_arguments(self, tool: ev.ToolAdded) -> bool:
        check = check_value(tool.input_schema, self._log.arguments)
        self._log.diagnostics = [
            Diagnostic(
                code="unchecked-constraint",
                message=f"The input of {tool.name} was not fully checked: {reason}.",
            )
            for reason in check.unchecked
        ]
        if check.problems:
            error = ToolError(name="ValidationError", message="; ".join(check.problems))
            self._result = self._create_result("invalid_input", error)
        return not check.problems

    async def _wait_for_outcome(self) -> None:
        def is_pending() -> bool:
            is_cancelling = self._is_active and self._cancellation_status is not None
            return self._state is CallState.RUNNING or is_cancelling

        while True:
            # `cancel` can move the deadline during the wait.
            await self._connection.wait_until(
                lambda: not is_pending() or self._connection.now() >= self._deadline, self._deadline
            )
            if is_pending():
                await self.cancel("timeout")
            if self._state is not CallState.UNSENT or self._result:
                return
            await self._send_when_stable(detached=False)

    async def _collect_result(self, deadline: float) -> CallResult:
        assert self._document
        connection, log = self._connection, self._log
        status, error = outcomes.get_outcome(
            log,
            self._tool_name,
            cancellation_status=self._cancellation_status,
            is_document_closed=self._state is CallState.DOCUMENT_CLOSED,
            timeout=self._options["timeout"],
        )
        last_message = log.end or log.filled_form
        duration = max((last_message.t if last_message else connection.now()) - self._sent_at, 0)
        if log.end and log.end.status == "submitted":
            has_navigated = await wait_for_submission(connection, self._document, deadline)
            status = "navigated" if has_navigated else "completed"
        snapshot = None
        if self._options["settle"]:
            if status == "timeout":
                deadline = connection.now() + (_CLEANUP_TIMEOUT_MS if log.end else 0)
            snapshot = await self._take_snapshot("call", deadline)
            await self._effects.wait_for_responses(connection, deadline)
            await connection.wait_until(
                lambda: self._opened_windows.has_all_pages,
                min(deadline, connection.now() + self._environment.popup_timeout_ms),
            )

        value = log.value
        if status == "navigated":
            page, frame_id = self._environment.page, self._document.frame_id
            value = await read_json_ld(connection, page, frame_id, deadline)
        elif status == "awaiting_submit" and log.filled_form:
            value = values.parse_json_or_none(log.filled_form.values)
        return self._create_result(status, error, snapshot, value, log.started, duration)

    def _create_missing_tool_result(self, snapshot: Snapshot) -> CallResult:
        name, now = self._tool_name, self._connection.now()
        if snapshot.verdict == "timeout" or now >= self._deadline:
            error = outcomes.create_unstable_page_error(name, snapshot)
            return self._create_result("timeout", error, snapshot)
        removal = self._registry.get_last_removal(name)
        error = outcomes.create_not_found_error(name, self._frame, snapshot, removal, now)
        return self._create_result("not_found", error, snapshot)

    async def _end_form(self, options: Mapping[str, Any], *, submit: bool) -> CallResult:
        assert self._document
        connection = self._connection
        if not self._log.filled_form:
            raise UsageError("This form has already been submitted or cancelled.")
        self._options = resolve_options(options, SubmitOptions, self._options)
        self._deadline = connection.now() + self._options["timeout"]
        self._result = self._log.filled_form = None
        if self._state is CallState.DOCUMENT_CLOSED:
            self._cancellation_status = "cancelled"
        elif self._state is CallState.AWAITING_SUBMIT:
            self._set_state(CallState.RUNNING)
            if submit:
                connection.emit(ev.CallMade(call_id=self._id, tool_name=self._tool_name))
                with suppress(TimeoutError, DocumentGoneError):
                    request = {"callId": self._id}
                    await connection.send_command(self._document, "submit", request, self._deadline)
            else:
                await self.cancel()
        return await self.wait()

    async def _abort(self) -> None:
        """After Ctrl-C, task cancellation or an error, the tool must not keep running."""
        if self._is_active and not self._connection.has_failed:
            await self._connection.driver.run_shielded(self.cancel())

    def _create_result(
        self,
        status: Status,
        error: ToolError | None,
        snapshot: Snapshot | None = None,
        value: Any = None,
        started: bool | None = False,
        duration: float = 0,
    ) -> CallResult:
        fields = {
            "tool": self._tool_name,
            "status": status,
            "value": value,
            "error": error,
            "started": started,
            "duration_ms": round(duration, 2),
            "events": self._log.events,
            "snapshot": snapshot,
            "effects": self._effects.get_effects(),
            "opened_urls": self._opened_windows.urls,
            "diagnostics": self._log.diagnostics,
        }
        if snapshot and self._initial_definitions is not None:
            change = self._registry.get_changes_since(self._initial_definitions)
            fields |= {"added": change.added, "removed": change.removed, "changed": change.changed}
        form = self if status == "awaiting_submit" else None
        handles = CallHandles(form, tuple(self._opened_windows.pages))
        return CallResult.model_validate(fields, context=handles)

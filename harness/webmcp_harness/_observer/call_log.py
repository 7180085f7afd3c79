"""Collects a call's messages from the page, and converts them to the public models."""

from typing import Any

from .._errors import LimitError
from .._models import CallEvent, Diagnostic, ToolError
from .._page.messages import CallEnded, FormFilled
from .._trace import events as ev
from .._utils import values

_MAX_EVENTS = 100_000


class CallLog:
    def __init__(self, arguments: Any, agent_info: Any) -> None:
        self.arguments, self._agent_info = arguments, agent_info
        self.arguments_json = values.serialize_json(arguments, "arguments")
        self._agent_json = (
            None if agent_info is None else values.serialize_json(agent_info, "agent_info")
        )
        self.events: list[CallEvent] = []
        self.diagnostics: list[Diagnostic] = []
        self.filled_form: FormFilled | None = None
        self.end: CallEnded | None = None
        self.value: Any = None

    @property
    def started(self) -> bool | None:
        if self.end:
            return self.end.started
        return any(event.type == "toolexecuting" for event in self.events) or None

    def record_filled_form(self, message: FormFilled) -> None:
        self.filled_form = message

    def record_end(self, message: CallEnded) -> None:
        self.end = message
        try:
            self.value = values.parse_json(message.result)
        except LimitError as error:
            message.status = "error"
            message.error = ev.Thrown("LimitError", f"The tool ran, but its result is {error}.")

    def record_lifecycle_event(self, event: ev.Lifecycle) -> CallEvent:
        """The page omits the arguments and the result, which this log already has."""
        parsed_values: dict[str, Any] = {}
        if event.name == "toolwillexecute":
            event.arguments, event.agent_info = self.arguments_json, self._agent_json
            parsed_values = {"arguments": self.arguments, "agent_info": self._agent_info}
        elif event.name == "toolcomplete" and self.end:
            event.result, parsed_values = self.end.result, {"result": self.value}
        call_event = create_call_event(event, parsed_values)
        if len(self.events) < _MAX_EVENTS or event.name != "toolprogress":
            self.events.append(call_event)
        elif not any(diagnostic.code == "limit-exceeded" for diagnostic in self.diagnostics):
            message = f"Only the first {_MAX_EVENTS:,} progress events are kept in the result."
            self.diagnostics.append(Diagnostic(code="limit-exceeded", message=message))
        return call_event


def create_call_event(
    event: ev.Lifecycle, parsed_values: dict[str, Any] | None = None
) -> CallEvent:
    """`parsed_values` has the values of the observer's own call, which need not be parsed again."""
    if parsed_values is None:
        names = "arguments", "agent_info", "result"
        parsed_values = {name: values.parse_json_or_none(getattr(event, name)) for name in names}
    return CallEvent(
        type=event.name,
        tool_name=event.tool_name,
        call_id=event.call_id,
        time_ms=event.t,
        progress=event.progress,
        total=event.total,
        message=event.message,
        error=create_tool_error(event.error) if event.error else None,
        duration=event.duration,
        **parsed_values,
    )


def create_tool_error(thrown: ev.Thrown) -> ToolError:
    return ToolError(name=thrown.name, message=thrown.message, stack=thrown.stack)

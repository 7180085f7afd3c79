"""Determines a call's status, and the error of a call that returned no value."""

from typing import Any

from .._models import Snapshot, Status, ToolError
from .._trace.events import Thrown
from .._utils.text import format_suggestion
from .._utils.urls import sanitize_url
from .call_log import CallLog, create_tool_error
from .registry import ToolRemoval

_MESSAGES_BY_STARTED = {
    True: "The tool had started, and may have had effects.",
    False: "The tool had not started.",
    None: "The page does not respond, so it is unknown whether the tool had started.",
}


def get_outcome(
    log: CallLog,
    tool_name: str,
    *,
    cancellation_status: Status | None,
    is_document_closed: bool,
    timeout: float,
) -> tuple[Status, ToolError | None]:
    """An outcome that the page reports takes precedence over a later cancellation."""
    if not log.end:
        if cancellation_status:
            return describe_cancellation(cancellation_status, log.started, timeout)
        return "navigated" if is_document_closed else "awaiting_submit", None
    match log.end.status:
        case "cancelled" | "timeout":
            status = cancellation_status or log.end.status
            return describe_cancellation(status, log.started, timeout)
        case "vetoed":
            message = f"A toolwillexecute listener vetoed the call to {tool_name}."
            return "vetoed", ToolError(name="NotAllowedError", message=message)
        case "error":
            return "error", create_tool_error(log.end.error or Thrown("Error"))
    return "completed", None


def create_unstable_page_error(tool_name: str, snapshot: Snapshot) -> ToolError:
    message = (
        f"{tool_name} was not run, because the page never became stable. "
        f"Still awaited: {'; '.join(snapshot.blockers)}."
    )
    return ToolError(name="TimeoutError", message=message)


def create_not_found_error(
    tool_name: str, frame: Any, snapshot: Snapshot, removal: ToolRemoval | None, now: float
) -> ToolError:
    message = f"There is no tool {tool_name}{' in that frame' if frame else ''}."
    if removal:
        message += f" It was removed {now - removal.time:.0f} ms ago"
        message += f" from {sanitize_url(removal.url)}."
    message += format_suggestion(tool_name, {tool.name for tool in snapshot.tools})
    return ToolError(name="NotFoundError", message=message)


def describe_cancellation(
    status: Status, started: bool | None, timeout: float
) -> tuple[Status, ToolError]:
    detail = _MESSAGES_BY_STARTED[started]
    if status == "cancelled":
        return status, ToolError(name="AbortError", message=f"Cancelled. {detail}")
    message = f"No result within {timeout:g} ms. {detail}"
    return status, ToolError(name="TimeoutError", message=message)

"""The checks that each generated call must pass."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from .._models import Effect, Tool, ToolError
from .._observer.effects import describe_effect
from .._schemas.check import check_value
from .._utils.redaction import get_error_name
from .caller import Trial, is_document_navigation
from .finding import Level
from .options import AuditConfig
from .write_blocker import Endpoint

_STACK_POSITION = re.compile(r"^\s+at .*?(\w+://\S+:\d+:\d+)", re.MULTILINE)
_ENGINE_ERRORS = ("TypeError", "ReferenceError", "SyntaxError", "URIError", "LimitError")
_ENGINE_MESSAGE = re.compile(r"Invalid (?:array|string|time|count|typed)|Maximum call stack|\(\) ")
_REJECTION = re.compile(
    r"\b(?:no|not|unknown|invalid|must|required|missing|empty|expected|unsupported|too)\b|n't\b",
    re.IGNORECASE,
)
_NETWORK_ERROR = re.compile(r"failed to fetch|network", re.IGNORECASE)
_MAX_VALUE_LENGTH = 200


class Fault(NamedTuple):
    code: str
    level: Level
    summary: str
    """States the fault and its fix, without anything that depends on the input."""
    details: Sequence[str] = ()
    source: str | None = None
    variant: str = ""
    """Tells apart the faults of one tool that have the same code."""
    is_effect: bool = False
    """It can appear after the call has ended."""

    @property
    def key(self) -> tuple[str, str]:
        return self.code, self.variant


class CheckedCall(NamedTuple):
    tool: Tool
    trial: Trial
    effects: Sequence[Effect]
    config: AuditConfig


def find_faults(call: CheckedCall) -> list[Fault]:
    # A call whose write was blocked fails or hangs because of the audit.
    is_disturbed = any(effect.blocked and not effect.after_end for effect in call.effects)
    checks = _EFFECT_CHECKS if is_disturbed else (*_OUTCOME_CHECKS, *_EFFECT_CHECKS)
    return [fault for check in checks for fault in check(call)]


def create_write_fault(tool: Tool, endpoint: Endpoint, level: Level = "error") -> Fault:
    if is_read_only(tool):
        summary = (
            "It is marked read-only, but sent a write, which was blocked. Remove readOnlyHint, "
            "or if the request only reads, add it to allow-writes."
        )
    else:
        level, summary = "note", "It sent a write, which was blocked. allow-writes lets it through."
    return Fault("write", level, summary, [str(endpoint)], variant=endpoint.method, is_effect=True)


def is_read_only(tool: Tool) -> bool:
    return tool.annotations.get("readOnlyHint", False)


def _check_error(call: CheckedCall) -> Iterator[Fault]:
    error = call.trial.result.error
    if call.trial.result.status != "error" or not error:
        return
    if call.trial.concurrent_writes and _NETWORK_ERROR.search(error.message):
        return
    name = get_error_name(error.name)
    position = _STACK_POSITION.search(error.stack or "")
    source = position[1] if position else None
    details = [f"{name}: {error.message[:_MAX_VALUE_LENGTH]}"] if call.config.record_values else []
    details += _describe_failed_requests(call)
    if _is_rejection(call, error):
        summary = (
            f"It rejects valid input by throwing {name}. If a schema can express the condition, "
            "add it, so that agents do not have to guess."
        )
        yield Fault("rejects-input", "warning", summary, details, source)
    else:
        summary = f"It throws {name} on valid input. Handle the input, or exclude it in the schema."
        yield Fault("throws", "error", summary, details, source, variant=f"{name} {source}")


def _is_rejection(call: CheckedCall, error: ToolError) -> bool:
    """Whether the tool declined its input on purpose, as a lookup does with a generated id."""
    if call.tool.kind == "form":
        return True
    statuses = [effect.status or 0 for effect in call.effects]
    is_crash = error.name in _ENGINE_ERRORS or _ENGINE_MESSAGE.search(error.message)
    if is_crash or max(statuses, default=0) >= 500:
        return False
    arguments = call.trial.arguments
    # Such a tool has no input to decline. Any other may also depend on the state of the page.
    if is_read_only(call.tool) and not _has_parameters(call.tool):
        return False
    terms = [*arguments, *(str(value) for value in arguments.values() if value != "")]
    names_input = any(
        re.search(rf"(?<!\w){re.escape(term)}(?!\w)", error.message) for term in terms
    )
    has_client_error = any(400 <= status < 500 for status in statuses)
    return has_client_error or names_input or bool(_REJECTION.search(error.message))


def _check_timeout(call: CheckedCall) -> Iterator[Fault]:
    if call.trial.result.status == "timeout":
        summary = (
            f"It gave no result within {call.config.call_timeout:,.0f} ms. Settle its promise on "
            "every path, or raise call-timeout."
        )
        requests = (effect for effect in call.effects if effect.kind == "request")
        yield Fault("hangs", "error", summary, [describe_effect(item) for item in requests][-1:])


def _check_duration(call: CheckedCall) -> Iterator[Fault]:
    timeout = call.config.call_timeout
    if call.trial.result.status != "timeout" and call.trial.duration_ms > timeout:
        summary = f"It waits on timers for more than {timeout:,.0f} ms. Agents may give up sooner."
        yield Fault("slow-call", "warning", summary)


def _check_output_schema(call: CheckedCall) -> Iterator[Fault]:
    result, schema = call.trial.result, call.tool.output_schema
    if result.status != "completed" or not result.ok or schema is None:
        return
    mask = None if call.config.record_values else "the value"
    candidates = [result.value, *_get_structured_content(result.value)]
    checks = [check_value(json.dumps(schema), value, "the result", mask) for value in candidates]
    if all(check.problems for check in checks):
        summary = "Its result violates its outputSchema. Correct either."
        yield Fault("invalid-result", "error", summary, checks[-1].problems)


def _check_result_length(call: CheckedCall) -> Iterator[Fault]:
    length = len(json.dumps(call.trial.result.value, ensure_ascii=False, separators=(",", ":")))
    limit = call.config.max_result_length
    # A result may repeat a long generated input.
    if length > limit and length - len(json.dumps(call.trial.arguments)) > limit:
        summary = (
            f"Its result has more than {limit:,} characters, which fill an agent's context. "
            "Return a page or a summary."
        )
        yield Fault("large-result", "warning", summary, [f"{length:,} characters"])


def _check_server_errors(call: CheckedCall) -> Iterator[Fault]:
    has_server_error = any((effect.status or 0) >= 500 for effect in call.effects)
    if has_server_error and call.trial.result.status != "error":
        summary = "A request of it failed on the server, and it did not throw. Check the server."
        details = _describe_failed_requests(call)
        yield Fault("server-error", "warning", summary, details, is_effect=True)


def _check_console_errors(call: CheckedCall) -> Iterator[Fault]:
    if call.trial.result.ok and (errors := _describe_effects(call, "console-error")):
        summary = "It succeeds, but logs an error or throws in a callback. Report or correct it."
        details = errors if call.config.record_values else ()
        yield Fault("console-error", "warning", summary, details, is_effect=True)


def _check_writes(call: CheckedCall) -> Iterator[Fault]:
    for effect in call.effects:
        if effect.blocked:
            yield create_write_fault(call.tool, Endpoint(effect.method or "", effect.url or ""))


def _check_storage(call: CheckedCall) -> Iterator[Fault]:
    if is_read_only(call.tool) and (writes := _describe_effects(call, "storage")):
        summary = (
            "It is marked read-only, but changes the browser's storage. Unless that is a cache, "
            "remove readOnlyHint."
        )
        yield Fault("storage-write", "warning", summary, writes, is_effect=True)


def _check_navigation(call: CheckedCall) -> Iterator[Fault]:
    navigations = list(map(describe_effect, filter(is_document_navigation, call.effects)))
    if is_read_only(call.tool) and navigations:
        summary = "It is marked read-only, but leaves the user's page. Remove readOnlyHint."
        yield Fault("navigates", "warning", summary, navigations[:1], is_effect=True)


def _check_cancellation(call: CheckedCall) -> Iterator[Fault]:
    if call.trial.result.status != "cancelled":
        return
    keep_values = call.config.record_values
    late = [
        effect for effect in call.effects if effect.after_end and effect.kind != "console-error"
    ]
    if late:
        level: Level = "error" if any(effect.blocked for effect in late) else "warning"
        summary = (
            "It goes on acting after it is cancelled. Pass its signal to each request, and call "
            "signal.throwIfAborted() after each wait."
        )
        details = [describe_effect(late[0], keep_values=keep_values)]
        yield Fault("ignores-cancel", level, summary, details)


def _has_parameters(tool: Tool) -> bool:
    return isinstance(tool.input_schema, dict) and bool(tool.input_schema.get("properties"))


def _get_structured_content(value: Any) -> list[Any]:
    """Tools that come from an MCP server wrap their result."""
    is_wrapped = isinstance(value, dict) and "structuredContent" in value
    return [value["structuredContent"]] if is_wrapped else []


def _describe_effects(call: CheckedCall, kind: str) -> list[str]:
    """Describe the first effect of `kind`."""
    effects = [effect for effect in call.effects if effect.kind == kind][:1]
    return [describe_effect(effect, keep_values=call.config.record_values) for effect in effects]


def _describe_failed_requests(call: CheckedCall) -> list[str]:
    failed = (effect for effect in call.effects if effect.failed or (effect.status or 0) >= 400)
    return list(dict.fromkeys(map(describe_effect, failed)))[:3]


type _Check = Callable[[CheckedCall], Iterator[Fault]]
_OUTCOME_CHECKS: tuple[_Check, ...] = (
    _check_error,
    _check_timeout,
    _check_duration,
    _check_output_schema,
    _check_result_length,
    _check_server_errors,
    _check_console_errors,
)
_EFFECT_CHECKS: tuple[_Check, ...] = (
    _check_writes,
    _check_storage,
    _check_navigation,
    _check_cancellation,
)

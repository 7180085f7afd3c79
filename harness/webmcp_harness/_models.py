"""The public result models: frozen, snake_case in Python and camelCase in JSON."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol, Self, cast

from pydantic import BaseModel, ConfigDict, PrivateAttr, computed_field
from pydantic.alias_generators import to_camel

from ._errors import CallFailedError, UsageError
from ._heuristics.base import Verdict
from ._trace.events import EffectKind, LifecycleName
from ._utils.redaction import DETAIL_REDACTORS, redact_text
lazy from ._heuristics.registry import HeuristicLike

Status = Literal[
    "completed",
    "navigated",
    "awaiting_submit",
    "error",
    "vetoed",
    "cancelled",
    "timeout",
    "invalid_input",
    "not_found",
]


class Model(BaseModel):
    """The base of the result models."""

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        defer_build=True,
    )

    def to_dict(self) -> dict[str, Any]:
        """Return the model as its JSON object, with camelCase keys."""
        names = (*type(self).model_fields, *type(self).model_computed_fields)
        return {_to_camel_cached(name): _to_json_value(getattr(self, name)) for name in names}

    def to_json(self, indent: int | None = None) -> str:
        """Return the model as JSON, indented by `indent` spaces."""
        return json.dumps(self.to_dict(), indent=indent)

    def model_dump_json(
        self, *, indent: int | None = None, ensure_ascii: bool = True, **options: Any
    ) -> str:
        """Use camelCase by default, and escape lone surrogates."""
        dumped = self.model_dump(**{"by_alias": True, **options})
        return json.dumps(dumped, indent=indent, ensure_ascii=ensure_ascii)


_to_camel_cached = cache(to_camel)


def _to_json_value(value: object) -> object:
    """Convert nested models. The page's own JSON, which may be large, is not traversed."""
    if isinstance(value, Model):
        return value.to_dict()
    if isinstance(value, list) and value and isinstance(value[0], Model):
        return [item.to_dict() for item in value]
    return value


class Tool(Model):
    """A tool that a frame of the page has registered."""

    name: str
    title: str = ""
    description: str
    input_schema: Any = None
    """As the page gave it, valid or not."""
    output_schema: Any = None
    annotations: dict[str, bool] = {}
    kind: Literal["script", "form"] = "script"
    origin: str
    frame_url: str
    frame_id: str
    """The browser's id of the frame, which `call(frame=...)` accepts."""
    main_frame: bool = True
    registered_at_ms: float
    """The milliseconds from the opening of its document to its registration."""
    source: str | None = None
    """`url:line:column` of the `registerTool` call."""


class RedactedMessage(NamedTuple):
    """The validation context of a `Diagnostic` whose message contains a value."""

    text: str


class Diagnostic(Model):
    """A problem that may explain a missing tool or a failed call. See docs/diagnostics.md."""

    code: str
    message: str

    _message_without_values: str | None = PrivateAttr(None)

    def model_post_init(self, context: object) -> None:
        if isinstance(context, RedactedMessage):
            self._message_without_values = context.text

    def redact_message(self, *, keep_values: bool = False) -> str:
        """Return `message` without the private parts of URLs.

        Unless `keep_values`, the text of page errors and dialogs is removed too.
        """
        if keep_values or self.code not in DETAIL_REDACTORS:
            return redact_text(self.message)
        # A diagnostic that was parsed from JSON has only the full message.
        return redact_text(self._message_without_values or "The details are redacted.")


class Snapshot(Model):
    """The tools of all frames at the end of a wait, and the reason that the wait ended."""

    format_version: Literal[1] = 1
    url: str
    status: int | None = None
    """The main document's HTTP status."""
    tools: list[Tool]
    verdict: Verdict
    waited_ms: float
    blockers: list[str] = []
    """With the verdict `timeout`: the work that was still awaited."""
    pending: list[str] = []
    """The entries of `ignored` that could still register a tool."""
    ignored: list[str] = []
    """All unfinished work that the heuristic did not wait for, each with its reason."""
    diagnostics: list[Diagnostic] = []


class ToolError(Model):
    """The error that ended a call."""

    name: str
    message: str
    stack: str | None = None


class CallEvent(Model):
    """A lifecycle event, with the members that the page's own event has."""

    type: LifecycleName
    tool_name: str
    call_id: str
    time_ms: float
    arguments: Any = None
    agent_info: Any = None
    progress: float | None = None
    total: float | None = None
    message: str | None = None
    result: Any = None
    error: ToolError | None = None
    duration: float | None = None


class Effect(Model):
    """Something that a call caused, directly or through the tasks that it started."""

    kind: EffectKind
    method: str | None = None
    """The HTTP method, the storage operation or the type of navigation."""
    url: str | None = None
    """Without its query."""
    status: int | None = None
    """The HTTP status, once it is known. It is 0 for an opaque response."""
    failed: bool = False
    """The request got no response."""
    blocked: bool = False
    """The harness stopped this write before it reached the server."""
    detail: str | None = None
    """The text of a console error, or the key of a storage write."""
    after_end: bool = False
    """It happened after the tool had returned, thrown or been cancelled."""


class ToolChange(Model):
    """The payload of the event `toolchange`: the names of the tools that differ."""

    type: Literal["toolchange"] = "toolchange"
    added: list[str]
    removed: list[str]
    changed: list[str]


class PendingForm(Protocol):
    def submit_form(self, options: Mapping[str, Any]) -> Any: ...
    def cancel_form(self) -> Any: ...


class CallHandles(NamedTuple):
    """The validation context of a `CallResult`: the live objects that it refers to."""

    form: PendingForm | None = None
    opened_pages: tuple[Any, ...] = ()


class CallResult[FormOutcome = Any](Model):
    """The outcome of a tool call, with its effects and the changes to the tools.

    `FormOutcome` is what `submit` and `cancel` return: a result, or an awaitable of one.
    """

    format_version: Literal[1] = 1
    tool: str
    status: Status
    value: Any = None
    """For `awaiting_submit`, the form's values as filled."""
    error: ToolError | None = None
    started: bool | None = None
    """Whether the callback had started. None if the page did not report it."""
    duration_ms: float
    events: list[CallEvent] = []
    snapshot: Snapshot | None = None
    """None after `settle=False`."""
    added: list[str] = []
    removed: list[str] = []
    changed: list[str] = []
    effects: list[Effect] = []
    """What the call caused until its snapshot, or with `settle=False` until its end."""
    opened_urls: list[str] = []
    """The URL of each tab or popup that the page opened during the call."""
    diagnostics: list[Diagnostic] = []
    """About this call, such as a constraint that could not be checked."""

    _handles: CallHandles = PrivateAttr(default_factory=CallHandles)

    def model_post_init(self, context: object) -> None:
        if isinstance(context, CallHandles):
            self._handles = context

    @property
    def opened_pages(self) -> list[Any]:
        """The Playwright `Page` of each tab or popup that was opened. Needs a `ContextObserver`."""
        return list(self._handles.opened_pages)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Whether the tool navigated, or completed with a value that lacks `isError: true`."""
        is_error = isinstance(self.value, dict) and self.value.get("isError") is True
        return self.status == "navigated" or (self.status == "completed" and not is_error)

    def raise_for_status(self) -> Self:
        """Return this result if it is `ok`, and raise `CallFailedError` otherwise."""
        if self.ok:
            return self
        if self.error:
            reason = f"{self.error.name}: {self.error.message}"
        elif self.status == "awaiting_submit":
            reason = "its form is filled and waits for submit() or cancel()"
        else:
            reason = f"it returned {json.dumps(self.value)[:500]}"
        raise CallFailedError(f"{self.tool} ended as {self.status}: {reason}")

    def submit(
        self,
        *,
        settle: bool | None = None,
        heuristic: HeuristicLike | None = None,
        timeout: float | None = None,
        hold_timeout: float | None = None,
        fast_forward: float | None = None,
        ignore_urls: Sequence[str] | None = None,
    ) -> FormOutcome:
        """Submit the filled form, and return the final result. Awaited in the async API.

        The parameters are those of `Observer.call`, and default to the call's own.
        """
        options = {
            "settle": settle,
            "heuristic": heuristic,
            "timeout": timeout,
            "hold_timeout": hold_timeout,
            "fast_forward": fast_forward,
            "ignore_urls": ignore_urls,
        }
        return cast(FormOutcome, self._get_pending_form().submit_form(options))

    def cancel(self) -> FormOutcome:
        """Cancel the filled form's call, and return the final result. Awaited in the async API."""
        return cast(FormOutcome, self._get_pending_form().cancel_form())

    def _get_pending_form(self) -> PendingForm:
        if not self._handles.form:
            raise UsageError(f"No form is waiting: the call ended as {self.status}.")
        return self._handles.form

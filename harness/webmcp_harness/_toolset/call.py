"""One call of a tool, from its approval to its form's submission."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Unpack

from .._errors import HarnessError, PageError
from .._models import CallEvent, CallResult
from .._observer.options import CallOptions
from .._schemas.check import check_value
from ..async_api import Observer
from .approval import ApprovalDeferredError, ApprovalRequest, Approver
from .listing import ToolDefinition
from .parameters import accepts_object
from .results import ToolResult, convert_call_result, create_failure


class ToolCall:
    """After `ApprovalDeferredError`, the call must be run again or cancelled."""

    def __init__(
        self, name: str, arguments: Mapping[str, Any], **options: Unpack[CallOptions]
    ) -> None:
        self.name = name
        self.arguments = arguments
        self.options = options
        self.definition: ToolDefinition | None = None
        """The tool that the first run resolved `name` to."""
        self.result: CallResult | None = None
        """The observer's latest result."""
        self._initial_location: tuple[object, str] | None = None
        """The page and its URL at the first run. An approval applies to no other."""

    @property
    def has_filled_form(self) -> bool:
        return self.result is not None and self.result.status == "awaiting_submit"

    async def run(
        self, observer: Observer, definition: ToolDefinition, approver: Approver
    ) -> ToolResult:
        if not self.result:
            if failure := await self._approve_call(observer, definition, approver):
                return failure
            tool = definition.tool
            self.options["validate"] = accepts_object(tool.input_schema)
            arguments = definition.parameters.restore_names(self.arguments)
            self.result = await observer.call(tool, arguments, **self.options)
        if self.has_filled_form:
            return await self._finish_form(self.result, definition, approver)
        return convert_call_result(self.result, definition)

    async def run_in_popup(
        self, observer: Observer, definition: ToolDefinition, approver: Approver
    ) -> ToolResult:
        """Like `run`, but the page's end is a result, because a tool often closes its popup."""
        completions: list[CallEvent] = []
        on_complete = completions.append
        observer.on("toolcomplete", on_complete)
        try:
            return await self.run(observer, definition, approver)
        except PageError as error:
            for event in completions:
                if event.tool_name == definition.tool.name:
                    result = CallResult(
                        tool=event.tool_name, status="completed", value=event.result, duration_ms=0
                    )
                    return convert_call_result(result, definition)
            if observer.page.is_closed():
                return ToolResult("navigated", definition=definition)
            return create_failure("error", f"{error} {self.name} may have had effects.")
        finally:
            observer.off("toolcomplete", on_complete)

    async def cancel(self) -> None:
        """Cancel the form that awaits approval, if any."""
        if self.result and self.has_filled_form:
            with suppress(HarnessError):
                self.result = await self.result.cancel()

    async def _approve_call(
        self, observer: Observer, definition: ToolDefinition, approver: Approver
    ) -> ToolResult | None:
        """Return the failure that prevents the call, if any."""
        tool, previous = definition.tool, self.definition
        if not previous:
            self._initial_location = observer.page, observer.page.url
        self.definition = definition
        if not (previous or definition.has_hint("consequentialHint")):
            return None
        arguments = definition.parameters.restore_names(self.arguments)
        # Nobody should be asked to approve a call that cannot run.
        if accepts_object(tool.input_schema) and (
            problems := check_value(json.dumps(tool.input_schema), arguments).problems
        ):
            message = f"{self.name} was not run, because of invalid arguments"
            return create_failure("invalid_input", f"{message}: {'; '.join(problems)}")
        if reason := await approver(ApprovalRequest("call", tool, arguments)):
            return create_failure("cancelled", f"{self.name} was not run: {reason}.")
        is_same_tool = not previous or (previous.tool.name, previous.tool.frame_url) == (
            tool.name,
            tool.frame_url,
        )
        if not is_same_tool or self._initial_location != (observer.page, observer.page.url):
            message = f"{self.name} was not run: the page changed before the approval arrived."
            return create_failure("cancelled", message)
        return None

    async def _finish_form(
        self, form: CallResult, definition: ToolDefinition, approver: Approver
    ) -> ToolResult:
        # Show only the schema's fields, because hidden inputs can hold session tokens.
        fields = definition.parameters.restore_names(definition.input_schema["properties"])
        values = {name: value for name, value in (form.value or {}).items() if name in fields}
        try:
            reason = await approver(ApprovalRequest("submit", definition.tool, values))
        except ApprovalDeferredError:
            raise
        except BaseException:
            await asyncio.shield(self.cancel())
            raise
        self.result = result = await (form.cancel() if reason else form.submit())
        # In a headed browser, a person may have submitted it meanwhile.
        if reason and result.status == "cancelled":
            message = f"The form {self.name} was filled but not submitted: {reason}."
            return create_failure("cancelled", message)
        return convert_call_result(result, definition)

"""Handles the `tools/list` and `tools/call` requests."""

import logging
from functools import partial
from time import perf_counter
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext

from .._errors import HarnessError
from .._schemas.structure import Schema
from .._toolset.approval import ApprovalDeferredError, Approver
from .._toolset.call import ToolCall
from .._toolset.conversion import ConversionCache
from .._toolset.listing import get_partial_list_warning
from .._toolset.results import ToolResult, create_failure
from .._toolset.wire import to_well_formed
from .._utils.text import format_single_line
from .change_tracker import ChangeTracker
from .confirmation import Confirmations
from .definitions import to_mcp_tool
from .live_page import LivePage
from .output_schema import convert_output_schema
from .progress import ProgressForwarder
from .results import to_mcp_result

Reply = types.CallToolResult | types.InputRequiredResult
_STATE_LOST_MESSAGE = "Its state is lost, and the next call gets a fresh page."
_log = logging.getLogger(__name__)


class Bridge:
    """Exposes each tool of `page` as an MCP tool."""

    def __init__(
        self, page: LivePage, tracker: ChangeTracker, confirmations: Confirmations
    ) -> None:
        self._page = page
        self._tracker = tracker
        self._confirmations = confirmations
        self._mcp_tools = ConversionCache(to_mcp_tool)
        self._listed_schemas: dict[str, Schema | None] = {}

    async def list_tools(self, context: ServerRequestContext, _: object) -> types.ListToolsResult:
        """Return the page's stable tools, with the verdict and any warning in `_meta`."""
        try:
            listing, snapshot = await self._tracker.prepare_listing()
        except HarnessError as error:
            raise MCPError(types.INTERNAL_ERROR, to_well_formed(str(error))) from None
        meta: dict[str, Any] = {"webmcp/verdict": snapshot.verdict}
        if warning := get_partial_list_warning(snapshot):
            meta["webmcp/warning"] = warning
        tools = self._mcp_tools.convert_all(listing.definitions.values())
        self._listed_schemas = {tool.name: tool.output_schema for tool in tools}
        return types.ListToolsResult(tools=tools, _meta=meta)

    async def call_tool(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> Reply:
        """Handle the request `params`, and log its outcome without arguments or values."""
        start_time, outcome = perf_counter(), "cancelled"
        try:
            result = await self._handle_call_or_loss(context, params)
            if isinstance(result, types.InputRequiredResult):
                outcome = "awaiting confirmation"
                return result
            outcome = result.status
            return to_mcp_result(result, self._get_output_schema(result))
        finally:
            label = format_single_line(self._get_log_label(params))
            _log.info("%s: %s (%.0f ms)", label, outcome, (perf_counter() - start_time) * 1000)

    async def _handle_call_or_loss(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> ToolResult | types.InputRequiredResult:
        # The agent relies on the state from earlier calls, so report its loss before any call.
        if loss_reason := self._page.pop_loss_reason():
            message = f"{loss_reason} {params.name} was not run. {_STATE_LOST_MESSAGE}"
            return create_failure("error", message)
        try:
            return await self._handle_call(context, params)
        except HarnessError as error:
            message = str(error)
            if self._page.pop_loss_reason():
                message += f" {params.name} may have had effects. {_STATE_LOST_MESSAGE}"
            return create_failure("error", message)

    async def _handle_call(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> ToolResult | types.InputRequiredResult:
        return await self._call_page_tool(context, params, params.name, params.arguments or {})

    async def _call_page_tool(
        self,
        context: ServerRequestContext,
        params: types.CallToolRequestParams,
        name: str,
        arguments: dict[str, Any],
    ) -> ToolResult | types.InputRequiredResult:
        """Start the tool `name`, or resume the call whose confirmation `params` carries."""
        approver: Approver
        if params.request_state is None and not params.input_responses:
            call = ToolCall(name, arguments, agent_info=_get_agent_info(context))
            approver = partial(self._confirmations.request_confirmation, context)
        elif resumed := self._confirmations.resume_call(params):
            call, approver = resumed
        else:
            message = "Nothing ran: that confirmation has expired or was already answered."
            return create_failure("cancelled", message)
        async with self._tracker.track_call(), ProgressForwarder(context.session) as progress:
            call.options["on_progress"] = progress.report
            try:
                result = await (await self._page.get_toolset()).run_call(call, approver)
            except ApprovalDeferredError as deferral:
                return self._confirmations.suspend_call(call, params, deferral.request)
        if call.result:
            self._page.record_call_result(call.result)
        return result

    def _get_output_schema(self, result: ToolResult) -> Schema | None:
        """Return the output schema that the client will apply to `result`.

        It uses its last listing, or fetches a new one if the tool is not in that.
        """
        if not result.definition:
            return None
        name = result.definition.name
        if name in self._listed_schemas:
            return self._listed_schemas[name]
        definition = self._page.listing.definitions.get(name, result.definition)
        return convert_output_schema(definition.tool.output_schema)

    def _get_log_label(self, params: types.CallToolRequestParams) -> str:
        return params.name


def _get_agent_info(context: ServerRequestContext) -> dict[str, str] | None:
    params = context.session.client_params
    return params.client_info.model_dump(include={"name", "version"}) if params else None

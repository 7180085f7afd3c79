"""Exposes a page through three fixed tools, for clients that list tools only once."""

import json
from functools import partial
from typing import Any, override

from mcp import types
from mcp.server import ServerRequestContext

from .._schemas.check import check_value
from .._toolset.listing import ToolDefinition, get_partial_list_warning
from .._toolset.results import ToolResult, create_failure
from .._utils.urls import sanitize_url
from .bridge import Bridge
from .change_tracker import ChangeTracker
from .confirmation import Confirmations
from .live_page import LivePage
from .navigation import OriginPolicy

_LIST_TOOL = types.Tool(
    name="list_page_tools",
    description="List the tools that the page has now, with their input schemas. Call this first, "
    "and again when a result says that tools were added or changed.",
    input_schema={"type": "object", "properties": {}},
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_CALL_TOOL = types.Tool(
    name="call_page_tool",
    description="Run a tool of the page. The result names the tools that were added or removed.",
    input_schema={
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "A name from list_page_tools"},
            "arguments": {"type": "object", "description": "Must match the tool's inputSchema"},
        },
        "required": ["name"],
        "additionalProperties": False,
    },
    annotations=types.ToolAnnotations(destructive_hint=True),
)
_NAVIGATE_TOOL = types.Tool(
    name="navigate",
    description="Open another page of the site. The result names the tools that were added or "
    "removed.",
    input_schema={
        "type": "object",
        "properties": {"url": {"type": "string", "description": "An absolute or relative URL"}},
        "required": ["url"],
    },
)
_TOOLS = {tool.name: tool for tool in (_LIST_TOOL, _CALL_TOOL, _NAVIGATE_TOOL)}


class StaticBridge(Bridge):
    """`origin_policy` restricts the `navigate` tool."""

    def __init__(
        self,
        page: LivePage,
        tracker: ChangeTracker,
        confirmations: Confirmations,
        origin_policy: OriginPolicy,
    ) -> None:
        super().__init__(page, tracker, confirmations)
        self._origin_policy = origin_policy

    @override
    async def list_tools(self, context: ServerRequestContext, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(_TOOLS.values()))

    @override
    async def _handle_call(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> ToolResult | types.InputRequiredResult:
        tool, arguments = _TOOLS.get(params.name), params.arguments or {}
        if not tool:
            message = f"There is no tool {params.name}. Run a page's tool with {_CALL_TOOL.name}."
            return create_failure("not_found", message)
        validation = check_value(json.dumps(tool.input_schema), arguments)
        if problems := validation.problems + validation.unchecked:
            return create_failure("invalid_input", f"Invalid arguments: {'; '.join(problems)}")
        if tool is _LIST_TOOL:
            return await self._list_page_tools()
        if tool is _CALL_TOOL:
            name, page_arguments = arguments["name"], arguments.get("arguments", {})
            return await self._call_page_tool(context, params, name, page_arguments)
        async with self._tracker.track_call():
            toolset = await self._page.get_toolset()
            return await toolset.navigate(partial(self._origin_policy.goto, url=arguments["url"]))

    @override
    def _get_output_schema(self, result: ToolResult) -> None:
        return None

    @override
    def _get_log_label(self, params: types.CallToolRequestParams) -> str:
        name = (params.arguments or {}).get("name") if params.name == _CALL_TOOL.name else None
        return f"{params.name} {name}" if isinstance(name, str) else params.name

    async def _list_page_tools(self) -> ToolResult:
        listing, snapshot = await self._tracker.prepare_listing()
        value = {
            "url": sanitize_url(snapshot.url),
            "tools": [_describe_tool(definition) for definition in listing.definitions.values()],
        }
        warning = get_partial_list_warning(snapshot)
        return ToolResult("completed", value, notes=[warning] if warning else [])


def _describe_tool(definition: ToolDefinition) -> dict[str, Any]:
    hints = {hint: True for hint, is_set in definition.tool.annotations.items() if is_set}
    return {
        "name": definition.name,
        "description": definition.description,
        "inputSchema": definition.input_schema,
        **({"annotations": hints} if hints else {}),
    }

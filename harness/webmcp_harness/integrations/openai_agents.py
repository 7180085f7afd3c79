"""A page's tools for the OpenAI Agents SDK. Requires the `openai-agents` extra."""

from typing import Any, Unpack

from agents import AgentBase, RunContextWrapper, UserError
from agents.mcp import MCPServer
from mcp import types

from .._toolset.conversion import ConversionCache
from ..async_api import Observer
from . import ToolDefinition, Toolset, ToolsetOptions

__all__ = ["WebMCPServer"]


class WebMCPServer(MCPServer):
    """Pass it as `Agent(mcp_servers=[...])`. It lists the tools of `observer` before each step.

    It runs in this process, and needs no `connect()`.
    """

    def __init__(
        self, observer: Observer, *, name: str = "webmcp", **options: Unpack[ToolsetOptions]
    ) -> None:
        super().__init__()
        self._toolset = Toolset(observer, **options)
        self._name = name
        self._cache = ConversionCache(_convert_definition)

    @property
    def name(self) -> str:
        return self._name

    async def connect(self) -> None:
        """Do nothing: the caller owns the observer."""

    async def cleanup(self) -> None:
        """Do nothing: the caller owns the observer."""

    async def list_tools(
        self, run_context: RunContextWrapper[Any] | None = None, agent: AgentBase[Any] | None = None
    ) -> list[types.Tool]:
        if agent:
            self._toolset.reserved_names |= {tool.name for tool in agent.tools}
        return self._cache.convert_all(await self._toolset.list_tools())

    async def call_tool(
        self, tool_name: str, arguments: dict[str, Any] | None, meta: dict[str, Any] | None = None
    ) -> types.CallToolResult:
        result = await self._toolset.call_tool(tool_name, arguments)
        return types.CallToolResult(
            content=[types.TextContent(text=result.text)], is_error=result.is_error
        )

    async def list_prompts(self) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None
    ) -> types.GetPromptResult:
        raise UserError(f"There is no prompt {name}: a page provides only tools.")


def _convert_definition(definition: ToolDefinition) -> types.Tool:
    return types.Tool(
        name=definition.name,
        description=definition.description,
        input_schema=definition.input_schema,
    )

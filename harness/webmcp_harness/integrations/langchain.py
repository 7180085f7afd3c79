"""A page's tools for LangChain. Requires the `langchain` extra."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from typing import Any, NoReturn, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ToolCallRequest
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.types import Command
from pydantic import Field

from .._errors import UsageError
from .._toolset.conversion import ConversionCache
from ..async_api import Observer
from . import ToolDefinition, Toolset, ToolsetOptions

__all__ = ["WebMCPMiddleware"]


class WebMCPMiddleware(AgentMiddleware):
    """Pass it as `create_agent(middleware=[...])`, and run the agent with `ainvoke` or `astream`.

    It lists the tools of `observer` before each step.
    """

    def __init__(self, observer: Observer, **options: Unpack[ToolsetOptions]) -> None:
        self._toolset = Toolset(observer, **options)
        self._cache = ConversionCache(self._convert_definition)
        self._listed_names: set[str] = set()

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        own_tools = request.tools
        self._toolset.reserved_names |= {
            tool.name for tool in own_tools if isinstance(tool, BaseTool)
        }
        page_tools = self._cache.convert_all(await self._toolset.list_tools())
        return await handler(request.override(tools=[*own_tools, *page_tools]))

    async def awrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]],
    ) -> ToolMessage | Command[Any]:
        name = request.tool_call["name"]
        if not request.tool and await self._is_page_tool(name):
            request = request.override(tool=_PageTool(name=name, toolset=self._toolset))
        return await handler(request)

    def tool_call_dependencies(
        self, state: object, runtime: object, pending: Sequence[ToolCall]
    ) -> dict[str, list[str]]:
        """Chain the calls of the page's tools, which would otherwise start in any order."""
        own_names = self._toolset.reserved_names
        ids = [call["id"] for call in pending if call["id"] and call["name"] not in own_names]
        return {later: [earlier] for earlier, later in pairwise(ids)}

    async def _is_page_tool(self, name: str) -> bool:
        """A tool that is not registered with the agent may also belong to another middleware."""
        if name not in self._listed_names:
            await self._toolset.refresh()
        return name in self._listed_names or name in self._toolset.listing.definitions

    def _convert_definition(self, definition: ToolDefinition) -> BaseTool:
        self._listed_names.add(definition.name)
        return _PageTool(
            name=definition.name,
            description=definition.description,
            args_schema=definition.input_schema,
            toolset=self._toolset,
        )


class _PageTool(BaseTool):
    toolset: Toolset
    description: str = ""
    args_schema: dict[str, Any] = Field(default_factory=dict)
    handle_tool_error: bool = True

    def _run(self, /, **arguments: Any) -> NoReturn:
        raise UsageError("A page's tools are async: run the agent with ainvoke or astream.")

    async def _arun(self, /, **arguments: Any) -> str:
        result = await self.toolset.call_tool(self.name, arguments)
        if result.is_error:
            raise ToolException(result.text)
        return result.text

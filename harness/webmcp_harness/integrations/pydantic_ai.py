"""A page's tools for pydantic-ai. Requires the `pydantic-ai` extra."""

from typing import Any, Unpack

from pydantic_ai import RunContext
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.tools import ToolAnnotations
from pydantic_ai.tools import ToolDefinition as PydanticToolDefinition
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool
from pydantic_core import SchemaValidator, core_schema

from .._toolset.conversion import ConversionCache
from ..async_api import Observer
from . import ToolDefinition, Toolset, ToolsetOptions

__all__ = ["WebMCPToolset"]

_ARGUMENTS_VALIDATOR = SchemaValidator(core_schema.dict_schema())
_MAX_RETRIES = 3
"""For arguments that are not a JSON object. Other failures do not count as retries."""


class WebMCPToolset(AbstractToolset[Any]):
    """Pass it as `Agent(toolsets=[...])`. It lists the tools of `observer` before each step."""

    def __init__(
        self, observer: Observer, *, id: str | None = None, **options: Unpack[ToolsetOptions]
    ) -> None:
        self._toolset = Toolset(observer, **options)
        self._id = id
        self._cache = ConversionCache(self._convert_definition)

    @property
    def id(self) -> str | None:
        return self._id

    @property
    def tool_name_conflict_hint(self) -> str:
        return "Pass the names of the agent's other tools to WebMCPToolset as `reserved_names`."

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = self._cache.convert_all(await self._toolset.list_tools())
        return {tool.tool_def.name: tool for tool in tools}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> str:
        result = await self._toolset.call_tool(name, tool_args)
        if result.is_error:
            # `ModelRetry` would end the run once a page's tool had failed a few times.
            raise ToolFailed(result.text)
        return result.text

    def _convert_definition(self, definition: ToolDefinition) -> ToolsetTool[Any]:
        return ToolsetTool(
            toolset=self,
            tool_def=PydanticToolDefinition(
                name=definition.name,
                description=definition.description,
                parameters_json_schema=definition.input_schema,
                sequential=True,
                annotations=ToolAnnotations(
                    read_only=definition.has_hint("readOnlyHint"),
                    destructive=definition.has_hint("consequentialHint") or None,
                ),
            ),
            max_retries=_MAX_RETRIES,
            args_validator=_ARGUMENTS_VALIDATOR,
        )

"""Converts a `ToolDefinition` to an MCP tool."""

from mcp import types

from .._toolset.listing import ToolDefinition
from .._toolset.wire import to_well_formed
from .output_schema import convert_output_schema


def to_mcp_tool(definition: ToolDefinition) -> types.Tool:
    tool = definition.tool
    # An absent hint stays unset, since False would declare the tool safe.
    annotations = types.ToolAnnotations(
        read_only_hint=definition.has_hint("readOnlyHint"),
        destructive_hint=definition.has_hint("consequentialHint") or None,
        open_world_hint=definition.has_hint("untrustedContentHint") or None,
    )
    hints = [hint for hint, is_set in tool.annotations.items() if is_set]
    return types.Tool(
        name=definition.name,
        title=to_well_formed(tool.title) or None,
        description=definition.description,
        input_schema=definition.input_schema,
        output_schema=convert_output_schema(tool.output_schema),
        annotations=annotations if tool.annotations else None,
        _meta={
            "webmcp/origin": tool.origin,
            **{f"webmcp/{to_well_formed(hint)}": True for hint in hints},
        },
    )

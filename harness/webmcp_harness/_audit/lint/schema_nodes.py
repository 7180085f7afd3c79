"""Traverses the schemas of a tool through the keywords that JSON Schema defines."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._models import Tool
from ..._schemas.structure import Schema

_MAP_KEYWORDS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_CHILD_KEYWORDS = ("items", "prefixItems", "additionalProperties", "contains", "propertyNames")
BRANCH_KEYWORDS = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
"""Their subschemas apply to the same value as the schema that has them."""


class SchemaNode(NamedTuple):
    schema: Schema
    root: Schema
    path: str
    """As in `inputSchema.properties.id`."""
    keyword: str = ""
    """The keyword of the parent that holds this schema."""
    name: str = ""
    """The key under that keyword, if it holds a map."""
    depth: int = 0
    """The nesting level of the value that this schema describes."""


def iter_nodes(tool: Tool) -> Iterator[SchemaNode]:
    yield from iter_input_nodes(tool)
    yield from _iter_root(tool.output_schema, "outputSchema")


def iter_input_nodes(tool: Tool) -> Iterator[SchemaNode]:
    return _iter_root(tool.input_schema, "inputSchema")


def iter_parameters(tool: Tool) -> Iterator[SchemaNode]:
    """Yield the top-level properties of the input schema."""
    return (
        node
        for node in iter_input_nodes(tool)
        if node.path == f"inputSchema.properties.{node.name}"
    )


def _iter_root(schema: Any, path: str) -> Iterator[SchemaNode]:
    return _walk_node(SchemaNode(schema, schema, path))


def _walk_node(node: SchemaNode) -> Iterator[SchemaNode]:
    if not isinstance(node.schema, dict):
        return
    yield node
    for keyword, value in node.schema.items():
        if keyword in _MAP_KEYWORDS and isinstance(value, dict):
            children = [(f".{name}", name, child) for name, child in value.items()]
        elif keyword not in (*_CHILD_KEYWORDS, *BRANCH_KEYWORDS):
            continue
        elif isinstance(value, list):
            children = [(f"[{index}]", "", child) for index, child in enumerate(value)]
        else:
            children = [("", "", value)]
        depth = node.depth + (keyword not in BRANCH_KEYWORDS)
        for suffix, name, child in children:
            path = f"{node.path}.{keyword}{suffix}"
            yield from _walk_node(SchemaNode(child, node.root, path, keyword, name, depth))

"""Summarizes a tool's parameters for display. The schema may be any JSON value."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

_MAX_ALTERNATIVES = 8
_MAX_DEPTH = 3


class Parameter(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


def list_parameters(schema: Any, prefix: str = "", depth: int = 1) -> Iterator[Parameter]:
    required = _get_keyword(schema, "required", list)
    for name, subschema in _get_keyword(schema, "properties", dict).items():
        description = _get_keyword(subschema, "description", str)
        yield Parameter(prefix + name, _format_type(subschema), name in required, description)
        if depth < _MAX_DEPTH:
            items = _get_keyword(subschema, "items", dict)
            yield from list_parameters(subschema, f"{prefix}{name}.", depth + 1)
            yield from list_parameters(items, f"{prefix}{name}[].", depth + 1)


def _format_type(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    if values := _get_keyword(schema, "enum", list) or ("const" in schema and [schema["const"]]):
        return _format_union([json.dumps(value, ensure_ascii=False) for value in values])
    if branches := _get_keyword(schema, "oneOf", list) or _get_keyword(schema, "anyOf", list):
        return _format_union(list(map(_format_type, branches)))
    if schema.get("type") == "array":
        return f"list of {_format_type(schema.get('items'))}"
    return _format_union(_get_keyword(schema, "type", list) or [schema.get("type", "any")])


def _format_union(alternatives: list[Any]) -> str:
    omitted_count = len(alternatives) - _MAX_ALTERNATIVES
    suffix = f" | … {omitted_count} more" if omitted_count > 0 else ""
    return " | ".join(map(str, alternatives[:_MAX_ALTERNATIVES])) + suffix


def _get_keyword(schema: Any, name: str, expected_type: type) -> Any:
    """Return `schema[name]` if it has `expected_type`, else that type's empty value."""
    value = schema.get(name) if isinstance(schema, dict) else None
    return value if isinstance(value, expected_type) else expected_type()

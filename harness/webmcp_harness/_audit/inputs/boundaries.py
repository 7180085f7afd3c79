"""Lists the inputs at the edges of a schema, which random generation may miss."""

from collections.abc import Iterator
from typing import Any

from ..._schemas.structure import Schema, get_types
from .strategies import MAX_SIZE, flatten_schema, get_integer_range

_MAX_ENUM_VALUES = 20
_LONG_STRING_LENGTH = 1000
_SPECIAL_STRINGS = ("", "a", " ", "(", "\\", "%", "'\"<&>", "é日本😀")
"""Those that break a regular expression, a URL, markup or an encoding built from the value."""


def iter_boundary_inputs(schema: Schema, simplest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield `simplest` with one parameter at a time set to an edge value. Some may be invalid."""
    properties = {
        name: flatten_schema(subschema, schema)
        for name, subschema in flatten_schema(schema, schema).get("properties", {}).items()
    }
    yield simplest
    # The schema's own examples are the likeliest to get past a lookup in the tool.
    realistic = simplest | {
        name: examples[0]
        for name in simplest
        if (examples := _get_examples(properties.get(name, {})))
    }
    yield realistic
    for name, subschema in properties.items():
        for value in (*_get_examples(subschema), *_iter_edge_values(subschema)):
            yield realistic | {name: value}


def _get_examples(schema: Schema) -> list[Any]:
    return [*schema.get("examples", ()), *([schema["default"]] if "default" in schema else ())]


def _iter_edge_values(schema: Schema) -> Iterator[Any]:
    if "enum" in schema:
        yield from schema["enum"][:_MAX_ENUM_VALUES]
        return
    for type_name in get_types(schema):
        match type_name:
            case "integer" | "number":
                yield from (0, 1, -1, 0.5, *get_integer_range(schema))
                yield from (schema[key] for key in ("minimum", "maximum") if key in schema)
            case "string" if "format" not in schema:
                yield from _SPECIAL_STRINGS
                for length in schema.get("minLength"), schema.get("maxLength", _LONG_STRING_LENGTH):
                    yield "a" * min(int(length or 0), MAX_SIZE)
            case "boolean":
                yield from (False, True)
            case "array":
                yield []
            case "null":
                yield None

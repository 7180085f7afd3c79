"""Traverses a schema and resolves its references."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

_SCHEMA_MAP_KEYWORDS = {
    "properties",
    "patternProperties",
    "$defs",
    "definitions",
    "dependentSchemas",
}


def iter_subschemas(node: Any) -> Iterator[Schema]:
    """Yield `node` and every schema nested in it."""
    return (schema for schema, _ in walk_schema(node))


def walk_schema(node: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Schema, tuple[Any, ...]]]:
    """Yield each schema in `node` with its path, prefixed by `path`.

    Unknown keywords are traversed too, because a `$ref` can point into them.
    """
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from walk_schema(item, (*path, index))
    elif isinstance(node, dict):
        yield node, path
        for keyword, value in node.items():
            if keyword in _SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
                for name, member in value.items():
                    yield from walk_schema(member, (*path, keyword, name))
            elif isinstance(value, dict | list) and keyword not in ("const", "enum"):
                yield from walk_schema(value, (*path, keyword))


def get_patterns(schema: Schema) -> list[str]:
    """Return the regular expressions in the `pattern` and `patternProperties` of `schema`."""
    pattern_properties = schema.get("patternProperties")
    patterns = [
        schema.get("pattern"),
        *(pattern_properties if isinstance(pattern_properties, dict) else ()),
    ]
    return [pattern for pattern in patterns if isinstance(pattern, str)]


def resolve_reference(root: Any, reference: str) -> Any:
    """Return the target of `reference`, or None unless it is a JSON pointer into `root`."""
    start, *segments = unquote(reference).split("/")
    node = root if start == "#" and reference.startswith("#") else None
    for segment in segments:
        if isinstance(node, dict):
            node = node.get(segment.replace("~1", "/").replace("~0", "~"))
        elif isinstance(node, list) and _is_index(segment, len(node)):
            node = node[int(segment)]
        else:
            return None
    return node


def _is_index(segment: str, length: int) -> bool:
    # The length check avoids the digit limit of `int`.
    return (
        len(segment) < 10
        and segment.isdecimal()
        and segment == str(int(segment))
        and int(segment) < length
    )


def get_types(schema: Schema) -> list[str]:
    """Return the names in the `type` of `schema`, which may be one name or a list."""
    types = schema.get("type")
    return [name for name in (types if isinstance(types, list) else [types]) if type(name) is str]

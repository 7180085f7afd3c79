"""Reduces a page's schema to a subset of JSON Schema 2020-12 that every client accepts.

A client or a model API rejects the whole tool list if it cannot process one schema. The subset has
no references, no unknown or invalid keywords, and only portable patterns.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._schemas.meta_schema import get_meta_validator
from .._schemas.structure import Schema, resolve_reference
from .._utils.values import is_deeper_than
from .patterns import is_portable_pattern
from .wire import MAX_DEPTH, to_json

_ANNOTATION_KEYWORDS = frozenset(
    {"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "format"}
)
_VALUE_KEYWORDS = _ANNOTATION_KEYWORDS | {
    *("type", "enum", "const", "required", "dependentRequired", "minProperties", "maxProperties"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
}
_SCHEMA_KEYWORDS = {"items", "additionalProperties", "propertyNames", "contains", "then", "else"}
_CONDITION_KEYWORDS = {"not", "if"}
_LIST_KEYWORDS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_MAP_KEYWORDS = {"properties", "patternProperties", "dependentSchemas"}
_CONSTRAINT_KEYWORDS = {
    *((_VALUE_KEYWORDS - _ANNOTATION_KEYWORDS) | _LIST_KEYWORDS | _MAP_KEYWORDS),
    *("pattern", "$dynamicRef", "$recursiveRef", "unevaluatedProperties", "unevaluatedItems"),
    *("dependencies", "additionalItems", "minContains", "maxContains", "nullable"),
}
"""Omitting one of these changes which values are valid."""
_MAX_NESTING = 24
_MAX_INLINED_LENGTH = 100_000
"""The total JSON length of the reference targets that are copied into one schema."""
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


class PortableSchema(NamedTuple):
    schema: Schema
    is_exact: bool
    """False if a constraint of the original was omitted or approximated."""


def to_portable_schema(original: Any) -> PortableSchema:
    """Return the portable subset of `original`, which is not modified."""
    if not isinstance(original, dict) or is_deeper_than(original, MAX_DEPTH):
        return PortableSchema({}, is_exact=False)
    root = json.loads(to_json(original))
    converter = _SchemaConverter(root)
    schema = converter.convert_schema(root)
    return PortableSchema(schema, is_exact=not converter.omission_count)


def iter_portable_subschemas(schema: Schema) -> Iterator[Schema]:
    """Yield the portable `schema` and each schema in it, but no literal such as a `default`."""
    yield schema
    for keyword, value in schema.items():
        if keyword in _MAP_KEYWORDS:
            children = value.values()
        elif keyword in _LIST_KEYWORDS:
            children = value
        else:
            is_schema = keyword in _SCHEMA_KEYWORDS or keyword in _CONDITION_KEYWORDS
            children = [value] if is_schema and isinstance(value, dict) else []
        for child in children:
            yield from iter_portable_subschemas(child)


def append_description(schema: Schema, text: str) -> None:
    schema["description"] = f"{schema.get('description', '')} {text}".lstrip()


class _SchemaConverter:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._ancestor_ids: list[int] = []
        self._inlined_length = 0
        self.omission_count = 0

    def convert_schema(self, node: Any) -> Schema:
        """Convert `node`. The result is an object, because some clients reject boolean schemas."""
        if isinstance(node, bool):
            return {} if node else {"not": {}}
        if not isinstance(node, dict) or len(self._ancestor_ids) >= _MAX_NESTING:
            self.omission_count += 1
            return {}
        self._ancestor_ids.append(id(node))
        schema: Schema = {}
        for keyword, value in node.items():
            schema |= self._convert_keyword(keyword, value)
        if isinstance(pattern := node.get("pattern"), str) and "pattern" not in schema:
            append_description(schema, f"Must match the pattern {pattern}")
        # `additionalProperties` would apply to the names that the omitted patterns match.
        if "patternProperties" in node and "patternProperties" not in schema:
            schema.pop("additionalProperties", None)
        if "$ref" in node:
            schema = self._inline_reference(node["$ref"], schema)
        self._ancestor_ids.pop()
        return schema

    def _convert_keyword(self, keyword: str, value: Any) -> Schema:
        """Return the members that replace `keyword`: none if it is unknown or unusable."""
        previous_count = self.omission_count
        if keyword == "additionalProperties" and isinstance(value, bool):
            return {keyword: value}
        if keyword in _SCHEMA_KEYWORDS:
            return {keyword: self.convert_schema(value)}
        if keyword in _CONDITION_KEYWORDS:
            condition = self.convert_schema(value)
            # An incomplete condition would match, and thus reject, valid values.
            return {keyword: condition} if self.omission_count == previous_count else {}
        if keyword in _LIST_KEYWORDS and isinstance(value, list) and value:
            branches = [self.convert_schema(branch) for branch in value]
            may_overlap = keyword == "oneOf" and self.omission_count > previous_count
            return {"anyOf" if may_overlap else keyword: branches}
        if keyword in _MAP_KEYWORDS and _is_portable_map(keyword, value):
            members = {name: self.convert_schema(member) for name, member in value.items()}
            # Some frameworks take a property of this name for a reference.
            self.omission_count += members.pop("$ref", None) is not None
            return {keyword: members}
        if keyword == "pattern" and is_portable_pattern(value):
            return {keyword: value}
        if keyword in _VALUE_KEYWORDS and _is_portable_value(keyword, value):
            return {keyword: value}
        self.omission_count += keyword in _CONSTRAINT_KEYWORDS
        return {}

    def _inline_reference(self, reference: Any, siblings: Schema) -> Schema:
        target = resolve_reference(self._root, str(reference))
        if self._inlined_length <= _MAX_INLINED_LENGTH:
            self._inlined_length += len(to_json(target))
        if id(target) in self._ancestor_ids or self._inlined_length > _MAX_INLINED_LENGTH:
            self.omission_count += 1
            target = {"type": target["type"]} if _has_type(target) else {}
        schema = self.convert_schema(target)
        if siblings.keys() <= _ANNOTATION_KEYWORDS:
            return schema | siblings
        return siblings | {"allOf": [schema, *siblings.get("allOf", ())]}


def _has_type(node: Any) -> bool:
    return isinstance(node, dict) and "type" in node


def _is_portable_map(keyword: str, value: Any) -> bool:
    return isinstance(value, dict) and (
        keyword != "patternProperties" or all(map(is_portable_pattern, value))
    )


def _is_portable_value(keyword: str, value: Any) -> bool:
    if keyword == "enum" and not value:
        return False  # Ajv does not compile an empty enum.
    # Some frameworks resolve `$ref` members even inside literal values.
    if isinstance(value, dict | list) and '"$ref":' in to_json(value):
        return False
    return bool(get_meta_validator(_DIALECT).is_valid({keyword: value}))

"""Translates a JSON Schema to a Hypothesis strategy.

A strategy may produce values that violate keywords which it does not model, such as `not`, so the
caller validates each value.
"""

import math
import re
import string
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from hypothesis import strategies as st

from ..._schemas.structure import Schema, get_types, resolve_reference

MAX_SAFE_INTEGER = 2**53 - 1
MAX_SIZE = 10_000
"""The longest string or array that is generated."""
_MAX_EXTRA_CHARACTERS = 40
_MAX_EXTRA_ITEMS = 5
_MAX_DEPTH = 8
_MAX_NODES = 2_000
"""References can multiply, so the number of translated subschemas is limited."""
_CHARACTERS = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn", "Co"])
_WORDS = st.text(string.ascii_lowercase, min_size=1, max_size=8)
_DATETIMES = st.datetimes(datetime(1970, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))
_FORMATS: dict[str, st.SearchStrategy[str]] = {
    "date": _DATETIMES.map(lambda value: f"{value:%Y-%m-%d}"),
    "time": _DATETIMES.map(lambda value: f"{value:%H:%M:%S}Z"),
    "date-time": _DATETIMES.map(lambda value: f"{value:%Y-%m-%dT%H:%M:%S}Z"),
    "duration": st.integers(0, 1000).map("P{}D".format),
    "uuid": st.uuids(version=4).map(str),
    # Reserved names and addresses, so that a tool which uses the value reaches nobody.
    "email": _WORDS.map("{}@example.invalid".format),
    "hostname": _WORDS.map("{}.invalid".format),
    "ipv4": st.integers(1, 254).map("192.0.2.{}".format),
    "ipv6": st.integers(1, 9999).map("2001:db8::{}".format),
    **dict.fromkeys(("uri", "url", "iri"), _WORDS.map("https://example.invalid/{}".format)),
}
_TYPE_BY_KEYWORD = {"properties": "object", "items": "array", "minimum": "number"}


def create_strategy(schema: Schema) -> st.SearchStrategy[Any]:
    """Return a strategy for the arguments of a tool whose input schema is `schema`."""
    return _StrategyBuilder(schema).build({**schema, "type": "object"}, 0)


def flatten_schema(schema: Any, root: Schema, depth: int = 0) -> Schema:
    """Merge the `$ref` and the `allOf` of `schema` into it."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return {}
    merged = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
    parts = list(schema.get("allOf", ()))[:_MAX_EXTRA_ITEMS]
    if isinstance(reference := schema.get("$ref"), str):
        parts.append(resolve_reference(root, reference))
    for part in parts:
        merged = _merge_schemas(flatten_schema(part, root, depth + 2), merged)
    return merged


def get_integer_range(schema: Schema, step: float = 1) -> tuple[int, int]:
    """Return the lowest and the highest `n` for which `n * step` is within the bounds."""
    limit = MAX_SAFE_INTEGER // max(math.ceil(step), 1)
    lower, upper = [-limit], [limit]
    if "minimum" in schema:
        lower.append(math.ceil(schema["minimum"] / step))
    if "exclusiveMinimum" in schema:
        lower.append(math.floor(schema["exclusiveMinimum"] / step) + 1)
    if "maximum" in schema:
        upper.append(math.floor(schema["maximum"] / step))
    if "exclusiveMaximum" in schema:
        upper.append(math.ceil(schema["exclusiveMaximum"] / step) - 1)
    return max(lower), min(upper)


def _merge_schemas(base: Schema, override: Schema) -> Schema:
    merged = base | override
    if "properties" in base and "properties" in override:
        merged["properties"] = base["properties"] | override["properties"]
    if "required" in base and "required" in override:
        merged["required"] = [*base["required"], *override["required"]]
    return merged


class _StrategyBuilder:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._node_count = 0

    def build(self, schema: Any, depth: int) -> st.SearchStrategy[Any]:
        self._node_count += 1
        if schema is False or depth > _MAX_DEPTH or self._node_count > _MAX_NODES:
            return st.nothing()
        schema = flatten_schema(schema, self._root)
        if "const" in schema:
            return st.just(schema["const"])
        if "enum" in schema:
            return st.sampled_from(schema["enum"]) if schema["enum"] else st.nothing()
        for keyword in ("anyOf", "oneOf"):
            if branches := schema.pop(keyword, None):
                flattened = (flatten_schema(branch, self._root) for branch in branches)
                merged = [_merge_schemas(schema, branch) for branch in flattened]
                return st.one_of([self.build(branch, depth + 1) for branch in merged])
        implied = [name for keyword, name in _TYPE_BY_KEYWORD.items() if keyword in schema]
        types = get_types(schema) or implied or ["string"]
        return st.one_of([self._build_type(name, schema, depth) for name in types])

    def _build_type(self, name: str, schema: Schema, depth: int) -> st.SearchStrategy[Any]:
        match name:
            case "object":
                return self._build_object(schema, depth)
            case "array":
                return self._build_array(schema, depth)
            case "string":
                return _build_string(schema)
            case "integer" | "number":
                return _build_number(schema, is_integer=name == "integer")
            case "boolean":
                return st.booleans()
        return st.none()

    def _build_object(self, schema: Schema, depth: int) -> st.SearchStrategy[Any]:
        properties, names = schema.get("properties", {}), schema.get("required", ())
        required = {name: self.build(properties.get(name), depth + 1) for name in names}
        optional = {
            name: self.build(subschema, depth + 1)
            for name, subschema in properties.items()
            if name not in required
        }
        return st.fixed_dictionaries(required, optional=optional)

    def _build_array(self, schema: Schema, depth: int) -> st.SearchStrategy[Any]:
        items = schema.get("prefixItems", schema.get("items"))
        if isinstance(items, list):
            return st.tuples(*(self.build(item, depth + 1) for item in items)).map(list)
        elements = self.build(items, depth + 1)
        min_size, max_size = _get_size_range(schema, "Items", _MAX_EXTRA_ITEMS)
        if min_size > max_size or elements.is_empty:
            return st.nothing() if min_size else st.just([])
        unique_by = repr if schema.get("uniqueItems") else None
        return st.lists(elements, min_size=min_size, max_size=max_size, unique_by=unique_by)


def _get_size_range(schema: Schema, suffix: str, max_extra: int) -> tuple[int, int]:
    min_size = int(schema.get(f"min{suffix}", 0))
    return min_size, min(int(schema.get(f"max{suffix}", MAX_SIZE)), min_size + max_extra, MAX_SIZE)


def _build_string(schema: Schema) -> st.SearchStrategy[str]:
    format_name = schema.get("format", "")
    if format_name in _FORMATS:
        return _FORMATS[format_name]
    # The schema of a form has the pattern of a time or a colour in `format`.
    if pattern := schema.get("pattern") or (format_name.startswith("^") and format_name):
        with suppress(re.error, OverflowError), warnings.catch_warnings(action="ignore"):
            compiled = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern), re.ASCII)
            return st.from_regex(compiled, fullmatch=True, alphabet=st.characters(codec="utf-8"))
    min_size, max_size = _get_size_range(schema, "Length", _MAX_EXTRA_CHARACTERS)
    if min_size > max_size:
        return st.nothing()
    alphabets = string.ascii_lowercase, st.characters(min_codepoint=32, max_codepoint=126)
    return st.one_of(
        [
            st.text(alphabet, min_size=min_size, max_size=max_size)
            for alphabet in (*alphabets, _CHARACTERS)
        ]
    )


def _build_number(schema: Schema, *, is_integer: bool) -> st.SearchStrategy[float]:
    step = schema.get("multipleOf", 1)
    lower, upper = get_integer_range(schema, step)
    factors = st.integers(lower, upper) if lower <= upper else st.nothing()
    multiples = factors.map(lambda factor: round(factor * step, 12))
    minimum: Any = schema.get("minimum", schema.get("exclusiveMinimum", -MAX_SAFE_INTEGER))
    maximum: Any = schema.get("maximum", schema.get("exclusiveMaximum", MAX_SAFE_INTEGER))
    if is_integer or "multipleOf" in schema or minimum >= maximum:
        return multiples
    return multiples | st.floats(float(minimum), float(maximum), allow_subnormal=False)

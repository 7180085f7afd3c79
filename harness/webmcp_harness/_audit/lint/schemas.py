"""Rules for schemas that are invalid, contradict themselves or have keywords with no effect."""

import json
from collections.abc import Iterator
from typing import Any

from ..._models import Tool
from ..._schemas.check import check_value
from ..._schemas.meta_schema import find_schema_error
from ..._schemas.structure import get_types, resolve_reference
from ..._utils.text import format_suggestion
from .rule import ToolFacts, define_tool_rule, find_intended_key
from .schema_nodes import BRANCH_KEYWORDS, SchemaNode, iter_nodes

_KEYWORDS_BY_TYPE = {
    "string": ("minLength", "maxLength", "pattern"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains"),
    "object": ("properties", "required", "minProperties", "maxProperties"),
}
_KNOWN_KEYWORDS = frozenset(
    {
        *(keyword for keywords in _KEYWORDS_BY_TYPE.values() for keyword in keywords),
        *BRANCH_KEYWORDS,
        *("type", "enum", "const", "format", "title", "description", "default", "examples"),
        *("deprecated", "readOnly", "writeOnly", "definitions", "dependencies", "id", "nullable"),
        *("additionalProperties", "patternProperties", "propertyNames", "unevaluatedProperties"),
        *("additionalItems", "unevaluatedItems", "minContains", "maxContains", "example"),
        *("dependentRequired", "dependentSchemas"),
        *("contentEncoding", "contentMediaType", "contentSchema"),
    }
)
_KEYWORD_SYNONYMS = {
    "min": "minimum",
    "max": "maximum",
    "desc": "description",
    "regex": "pattern",
    "options": "enum",
    "defaultvalue": "default",
}
_BOUND_PAIRS = (
    *(("minimum", "maximum"), ("minLength", "maxLength")),
    *(("minItems", "maxItems"), ("minProperties", "maxProperties")),
    *(("exclusiveMinimum", "maximum"), ("minimum", "exclusiveMaximum")),
    ("exclusiveMinimum", "exclusiveMaximum"),
)
_OTHER_PROPERTY_SOURCES = frozenset({*BRANCH_KEYWORDS, "$ref", "patternProperties"})


@define_tool_rule("invalid-schema", "error")
def check_schema_validity(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for member, schema in ("inputSchema", tool.input_schema), ("outputSchema", tool.output_schema):
        text, is_input = json.dumps(schema), member == "inputSchema"
        if schema is not None and (error := find_schema_error(text, is_input=is_input)):
            yield f"{member} is not usable ({error}). Correct it: agents may refuse the tool."


@define_tool_rule("unknown-required", "error")
def check_required_names(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for schema, _root, path, keyword, *_rest in iter_nodes(tool):
        required, properties = schema.get("required"), schema.get("properties", {})
        is_partial = keyword in (*BRANCH_KEYWORDS, "dependentSchemas")
        is_open = schema.keys() & _OTHER_PROPERTY_SOURCES or schema.get("additionalProperties")
        if is_partial or is_open or not isinstance(required, list):
            continue
        for name in required if isinstance(properties, dict) else ():
            if isinstance(name, str) and name not in properties:
                yield (
                    f"{path} requires {name!r}, which is not among its properties. Define it, or "
                    f"remove it from required.{format_suggestion(name, properties)}"
                )


@define_tool_rule("empty-range", "error")
def check_bounds(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        if node.schema.get("enum") == []:
            yield f"{node.path} has an empty enum, so no value is valid. List the values."
        for lower_keyword, upper_keyword in _BOUND_PAIRS:
            lower, upper = node.schema.get(lower_keyword), node.schema.get(upper_keyword)
            if not (_is_number(lower) and _is_number(upper)):
                continue
            is_exclusive = "exclusive" in lower_keyword + upper_keyword
            if lower >= upper if is_exclusive else lower > upper:  # type: ignore[operator]
                yield (
                    f"{node.path} has {lower_keyword} {lower} and {upper_keyword} {upper}, "
                    "so no value is valid. Correct the bounds."
                )


@define_tool_rule("invalid-default", "error")
def check_defaults(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        # Schema generators write `"default": null` for an optional field.
        default = node.schema.get("default")
        if default is not None and (problem := _find_violation(node, default)):
            yield f"The default of {node.path} violates its schema ({problem}). Correct either."


@define_tool_rule("invalid-example", "warning")
def check_examples(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        examples = node.schema.get("examples")
        for example in examples if isinstance(examples, list) else ():
            if problem := _find_violation(node, example):
                yield f"An example of {node.path} violates its schema ({problem}). Correct either."
                break


@define_tool_rule("invalid-enum", "error")
def check_enum_types(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        values, types = node.schema.get("enum"), get_types(node.schema)
        if types and isinstance(values, list):
            result = check_value(json.dumps({"items": {"type": types}}), values, "enum")
            if result.problems:
                problem = result.problems[0].partition(": ")[2]
                yield f"In the enum of {node.path}, {problem}. Correct the value or the type."


@define_tool_rule("unresolved-reference", "error")
def check_references(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        reference = node.schema.get("$ref")
        if not isinstance(reference, str) or resolve_reference(node.root, reference) is not None:
            continue
        # Any other reference may name an `$anchor` or an `$id` within the schema.
        is_pointer, root_text = reference.startswith("#/"), json.dumps(node.root)
        if is_pointer or not ('"$anchor"' in root_text or '"$id"' in root_text):
            yield f"{node.path} refers to {reference!r}, which is not in the schema. Inline it."


@define_tool_rule("misspelt-keyword", "warning")
def check_keyword_spelling(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool):
        for key, value in node.schema.items():
            if key in _KNOWN_KEYWORDS or key.startswith(("$", "x-")):
                continue
            prefix = f"{node.path} has the unknown keyword {key!r}, which validators ignore."
            if isinstance(value, dict) and isinstance(value.get("type"), str):
                yield f"{prefix} If it is a parameter, move it into properties."
            elif intended := find_intended_key(key, sorted(_KNOWN_KEYWORDS), _KEYWORD_SYNONYMS):
                yield f"{prefix} Write {intended!r}."


@define_tool_rule("inapplicable-keyword", "warning")
def check_keyword_types(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_nodes(tool) if tool.kind == "script" else ():
        types = ["number" if name == "integer" else name for name in get_types(node.schema)]
        for type_name, keywords in _KEYWORDS_BY_TYPE.items():
            for keyword in keywords if types and type_name not in types else ():
                if keyword in node.schema:
                    yield (
                        f"{node.path} has {keyword}, which applies only to the type {type_name}. "
                        "Remove it, or correct the type."
                    )


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _find_violation(node: SchemaNode, value: Any) -> str | None:
    definitions = {key: node.root[key] for key in ("$defs", "definitions") if key in node.root}
    problems = check_value(json.dumps(definitions | node.schema), value, "the value").problems
    return problems[0].removeprefix("the value: ") if problems else None

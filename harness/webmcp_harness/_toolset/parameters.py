"""Converts an input schema to the flat object of parameters that model APIs require."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._schemas.structure import Schema
from .names import assign_names, sanitize_parameter_name
from .schemas import append_description, iter_portable_subschemas, to_portable_schema
from .wire import to_json

_ROOT_KEYWORDS = ("title", "description", "additionalProperties", "patternProperties")
_COMBINATORS = ("allOf", "anyOf", "oneOf")


@dataclass(frozen=True)
class Parameters:
    """What a model is told about a tool's input. Calls are validated against the original."""

    schema: Schema
    original_names: Mapping[str, str]
    """The page's name for each parameter that was renamed."""
    note: str
    """The alternatives that `schema` cannot express, as a sentence, or an empty string."""

    def restore_names(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {self.original_names.get(name, name): value for name, value in arguments.items()}


def convert_input_schema(original: Any) -> Parameters:
    """Return the parameters for the input schema `original`, which may be invalid."""
    root = to_portable_schema(original).schema
    properties, required = _flatten_object(root)
    keys = [("", name) for name in properties]
    assigned_names = assign_names(keys, {}, sanitize_name=sanitize_parameter_name)
    names = {name: assigned_names["", name] for name in properties}
    original_names = {alias: name for name, alias in names.items() if alias != name}
    for name in original_names.values():
        append_description(properties[name], f"(The page calls this {name}.)")

    schema: Schema = {
        "type": "object",
        "properties": {names[name]: member for name, member in properties.items()},
        **{keyword: root[keyword] for keyword in _ROOT_KEYWORDS if keyword in root},
    }
    if required or "required" in root:
        schema["required"] = [names[name] for name in required]
    _add_missing_items(schema)
    return Parameters(schema, original_names, _describe_alternatives(root, names))


def accepts_object(original: Any) -> bool:
    """Whether the `type` of `original` allows an object, which is all that a model can send."""
    schema_type = original.get("type", "object") if isinstance(original, dict) else None
    return schema_type == "object" or (isinstance(schema_type, list) and "object" in schema_type)


def _flatten_object(schema: Schema) -> tuple[dict[str, Schema], list[str]]:
    """Return the properties of `schema` and of its branches, and those always required."""
    properties = dict(schema.get("properties", {}))
    required = list(schema.get("required", ()))
    for combinator in _COMBINATORS:
        branches = [_flatten_object(branch) for branch in schema.get(combinator, ())]
        variants: dict[str, dict[str, Schema]] = {}
        for branch_properties, branch_required in branches:
            for name, member in branch_properties.items():
                variants.setdefault(name, {})[to_json(member)] = member
            required += (
                name
                for name in branch_required
                if combinator == "allOf" or all(name in names for _, names in branches)
            )
        for name, members_by_json in variants.items():
            members = [member for member in members_by_json.values() if member] or [{}]
            keyword = "allOf" if combinator == "allOf" else "anyOf"
            if not properties.get(name):
                properties[name] = members[0] if len(members) == 1 else {keyword: members}
    # Some model APIs reject a required name that is not a property.
    for name in required:
        properties.setdefault(name, {})
    return properties, list(dict.fromkeys(required))


def _add_missing_items(schema: Schema) -> None:
    """Some model APIs reject an array schema without `items`."""
    for subschema in list(iter_portable_subschemas(schema)):
        schema_type = subschema.get("type")
        if "array" in (schema_type if isinstance(schema_type, list) else [schema_type]):
            subschema.setdefault("items", {})


def _describe_alternatives(root: Schema, names: Mapping[str, str]) -> str:
    branches = root.get("anyOf") or root.get("oneOf") or ()
    groups = dict.fromkeys(
        " and ".join(names.get(name, name) for name in _flatten_object(branch)[1])
        for branch in branches
    )
    if len(groups) < 2 or "" in groups:
        return ""
    return f"Requires {', or '.join(groups)}."

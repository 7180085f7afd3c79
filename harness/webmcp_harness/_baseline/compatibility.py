"""Finds the changes to a tool that can break a caller.

An input schema must accept all that it did. An output schema must promise all that it did.
"""

import json
from collections.abc import Iterator
from typing import Any

from .._schemas.structure import Schema, get_types, resolve_reference
from .records import ToolRecord

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_OPAQUE_CONSTRAINTS = ("pattern", "format", "multipleOf", "uniqueItems", "not", "if", "allOf")
"""Any new value of these counts as a restriction."""
_MAX_COMPARISONS = 10_000


def find_breakages(old: ToolRecord, new: ToolRecord) -> Iterator[str]:
    """Yield each reason why a caller of the tool `old` may fail with the tool `new`."""
    old_hints, new_hints = (_get_object(record, "annotations") for record in (old, new))
    if old_hints.get("readOnlyHint") and not new_hints.get("readOnlyHint"):
        yield "it is no longer read-only"
    if new_hints.get("consequentialHint") and not old_hints.get("consequentialHint"):
        yield "it is now consequential"
    for member in ("inputSchema", "outputSchema"):
        schemas = _get_object(old, member), _get_object(new, member)
        yield from _SchemaComparison(*schemas, is_input=member == "inputSchema").compare(*schemas)


class _SchemaComparison:
    def __init__(self, old_root: Schema, new_root: Schema, *, is_input: bool) -> None:
        self._old_root, self._new_root, self._is_input = old_root, new_root, is_input
        self._active_pairs: set[tuple[int, int]] = set()
        self._comparison_count = 0

    def compare(self, old: Any, new: Any, path: str = "") -> Iterator[str]:
        old, new = _dereference(old, self._old_root), _dereference(new, self._new_root)
        pair = id(old), id(new)
        self._comparison_count += 1
        if pair in self._active_pairs or self._comparison_count > _MAX_COMPARISONS:
            return
        self._active_pairs.add(pair)
        label = f"{'input' if self._is_input else 'output'} {path}".strip()
        if "anyOf" in old | new or "oneOf" in old | new:
            yield from self._compare_branches(old, new, label)
        else:
            subset, superset = (old, new) if self._is_input else (new, old)
            # The arguments are an object whether or not the schema says so.
            implied = {"type": "object"} if self._is_input and not path else {}
            for keyword in _find_restrictions(implied | subset, superset):
                before, after = (_format_keyword(schema, keyword) for schema in (old, new))
                yield f"{keyword} of the {label} went from {before} to {after}"
            yield from self._compare_members(old, new, path)
        self._active_pairs.remove(pair)

    def _compare_members(self, old: Schema, new: Schema, path: str) -> Iterator[str]:
        side, prefix = "input" if self._is_input else "output", f"{path}." if path else ""
        old_members, new_members = _get_object(old, "properties"), _get_object(new, "properties")
        old_required, new_required = _get_list(old, "required"), _get_list(new, "required")
        for name in old_members:
            if name in new_members:
                yield from self.compare(old_members[name], new_members[name], prefix + name)
            else:
                yield f"the {side} {prefix}{name} was removed"
        if self._is_input:
            names = (name for name in new_required if name not in old_required)
            yield from (f"the input {prefix}{name} is now required" for name in names)
        else:
            names = (name for name in old_required if name not in new_required)
            retained = (name for name in names if name in list(new_members))
            yield from (f"the output {prefix}{name} is now optional" for name in retained)
        if "items" in old | new:
            yield from self.compare(old.get("items"), new.get("items"), f"{path}[]")

    def _compare_branches(self, old: Schema, new: Schema, label: str) -> Iterator[str]:
        """Each alternative of the narrower side needs a compatible one on the other side."""
        old_branches, new_branches = _get_branches(old), _get_branches(new)
        if self._is_input:
            groups = [[(branch, other) for other in new_branches] for branch in old_branches]
        else:
            groups = [[(other, branch) for other in old_branches] for branch in new_branches]
        if any(all(list(self.compare(*pair, label)) for pair in group) for group in groups):
            yield f"the {label} has {'lost' if self._is_input else 'gained'} an alternative"


def _find_restrictions(subset: Schema, superset: Schema) -> Iterator[str]:
    """Yield each keyword by which `superset` rejects a value that `subset` accepts."""
    if allowed := get_types(superset):
        allowed += ["integer"] if "number" in allowed else []
        if not set(get_types(subset) or ["any"]) <= set(allowed):
            yield "type"
    for keyword in ("enum", "const"):
        if keyword in superset:
            values = _get_values(subset)
            if not values or any(value not in _get_values(superset) for value in values):
                yield keyword
    for keyword in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        sign = 1 if keyword in _LOWER_BOUNDS else -1
        bound, other = superset.get(keyword), subset.get(keyword)
        if isinstance(bound, int | float) and not (
            isinstance(other, int | float) and sign * other >= sign * bound
        ):
            yield keyword
    for keyword in _OPAQUE_CONSTRAINTS:
        if superset.get(keyword) and superset[keyword] != subset.get(keyword):
            yield keyword
    if superset.get("additionalProperties") is False is not subset.get("additionalProperties"):
        yield "additionalProperties"


def _get_branches(schema: Schema) -> list[Any]:
    branches = _get_list(schema, "anyOf") or _get_list(schema, "oneOf") or [{}]
    shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
    return [shared | branch for branch in branches if isinstance(branch, dict)]


def _get_values(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else _get_list(schema, "enum")


def _dereference(schema: Any, root: Schema) -> Schema:
    if isinstance(schema, dict) and isinstance(reference := schema.get("$ref"), str):
        schema = resolve_reference(root, reference)
    return schema if isinstance(schema, dict) else {}


def _format_keyword(schema: Schema, keyword: str) -> str:
    return json.dumps(schema[keyword], ensure_ascii=False)[:80] if keyword in schema else "(absent)"


def _get_object(owner: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := owner.get(key), dict) else {}


def _get_list(owner: dict[str, Any], key: str) -> list[Any]:
    return value if isinstance(value := owner.get(key), list) else []

"""Decides which output schemas to list. A client throws on a result that it considers invalid."""

import re
from typing import Any

from .._schemas.cost import estimate_cost, is_within_budget
from .._schemas.structure import Schema, get_patterns
from .._toolset.schemas import iter_portable_subschemas, to_portable_schema

# \w, \d and \b are ASCII in JavaScript and Unicode in Python.
_ENGINE_DEPENDENT_PATTERN = re.compile(r"\\[WDbB]|\[\^[^\]]*\\[wd]")
# A draft-07 validator ignores these.
_DIALECT_DEPENDENT_KEYWORDS = {"prefixItems", "dependentRequired", "dependentSchemas"}
# Ajv finds these members of `Object.prototype` in every object.
_INHERITED_NAME = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__.*__"
)


def convert_output_schema(original: Any) -> Schema | None:
    """Return the portable form of `original`, or None if a client could evaluate it differently."""
    schema, is_exact = to_portable_schema(original)
    if not is_exact or schema.get("type") != "object":
        return None
    subschemas = list(iter_portable_subschemas(schema))
    # The client's validator has no time limit.
    if not is_within_budget(estimate_cost(schema)) or not all(map(_is_unambiguous, subschemas)):
        return None
    for subschema in subschemas:
        # `format` is an annotation, but the TypeScript clients enforce it.
        subschema.pop("format", None)
    return schema


def _is_unambiguous(schema: Schema) -> bool:
    names = [*schema.get("properties", ()), *schema.get("required", ())]
    return not (
        # Binary division rejects 19.99 as a multiple of 0.01.
        isinstance(schema.get("multipleOf"), float)
        or schema.keys() & _DIALECT_DEPENDENT_KEYWORDS
        or any(map(_INHERITED_NAME.fullmatch, names))
        or any(map(_ENGINE_DEPENDENT_PATTERN.search, get_patterns(schema)))
    )

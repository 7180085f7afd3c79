"""Validates a tool's schema against the JSON Schema meta-schema."""

from functools import lru_cache
from typing import Any

import jsonschema_rs

from .._errors import LimitError
from .._utils import values
from .validator import format_validation_error


def find_schema_error(text: str, *, is_input: bool) -> str | None:
    """Return why the schema in `text` is invalid, or None.

    If `is_input`, it must accept objects.
    """
    try:
        schema = values.parse_json(text)
        if not isinstance(schema, dict):
            return "it is not a JSON object"
        # Use the default dialect, because an unknown one would have to be fetched.
        jsonschema_rs.meta.validate(
            {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
        )
    except LimitError as error:
        return f"it is {error}"
    except jsonschema_rs.ValidationError as error:
        if not _is_pattern_error(error) and not _is_valid_in_declared_dialect(schema):
            return format_validation_error(error, "the schema")
    except ValueError:
        pass  # A lone surrogate, which is legal in JSON.
    return None if not is_input or _accepts_objects(schema) else 'its "type" is not "object"'


def _accepts_objects(schema: dict[str, Any]) -> bool:
    """A schema without `type`, such as `{}`, accepts every type."""
    types = schema.get("type", "object")
    return "object" in (types if isinstance(types, list) else [types])


@lru_cache(maxsize=16)
def get_meta_validator(dialect: str) -> Any:
    """Return a validator for schemas of `dialect`, a meta-schema URI."""
    reference_schema = {"$schema": dialect, "$ref": dialect}
    return jsonschema_rs.validator_for(reference_schema, offline=True, validate_formats=False)


def _is_valid_in_declared_dialect(schema: dict[str, Any]) -> bool:
    try:
        return "$schema" in schema and get_meta_validator(str(schema["$schema"])).is_valid(schema)
    except ValueError:
        return False


def _is_pattern_error(error: jsonschema_rs.ValidationError) -> bool:
    """JavaScript accepts patterns that the validator does not."""
    return isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Format)

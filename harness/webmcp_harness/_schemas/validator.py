"""Validates a value against the evaluable part of a schema, with no time limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jsonschema_rs

from .._utils import values

_MAX_PROBLEMS = 5
_MAX_MESSAGE_LENGTH = 300
_PATTERN_OPTIONS = jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000, size_limit=2**22)


@dataclass(frozen=True)
class ValidationResult:
    """The violated constraints, and those that could not be evaluated."""

    problems: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    """Why a constraint could not be evaluated."""


def validate(schema: str, value: Any, root_label: str, mask: str | None = None) -> ValidationResult:
    """Validate `value` against the JSON text `schema`.

    In messages, `root_label` names `value`, and `mask`, if given, replaces the offending part.
    """
    validator, unchecked = _compile_schema(schema, mask)
    problems: list[str] = []
    try:
        if validator is None or (validator.is_valid(value) and not unchecked):
            return ValidationResult((), unchecked) if unchecked else _VALID
        for error in validator.iter_errors(value):
            if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded):
                unchecked += (f"the pattern of {_get_field_path(error, root_label)} is too slow",)
            elif len(problems) < _MAX_PROBLEMS:
                problems.append(format_validation_error(error, root_label))
    except ValueError as error:
        unchecked += (_shorten_message(str(error)),)
    return ValidationResult(tuple(problems), unchecked)


_VALID = ValidationResult()


@lru_cache(maxsize=256)
def _compile_schema(text: str, mask: str | None) -> tuple[Any, tuple[str, ...]]:
    """Return a validator for the evaluable part of `text`, and a message per omitted part."""
    schema = values.parse_json_or_none(text)
    if not isinstance(schema, dict):
        return None, ("the schema is not a JSON object",)
    try:
        return _build_validator(schema, mask), ()
    except ValueError:
        omitted = tuple(_prune_schema(schema))
    try:
        return _build_validator(schema, mask), omitted
    except ValueError as error:
        return None, (_shorten_message(getattr(error, "message", str(error))),)


def _build_validator(schema: Any, mask: str | None = None) -> Any:
    return jsonschema_rs.validator_for(
        schema, offline=True, pattern_options=_PATTERN_OPTIONS, validate_formats=False, mask=mask
    )


def _prune_schema(schema: Any) -> Iterator[str]:
    """Remove uncompilable patterns and external references, yielding a message for each."""
    if isinstance(schema, list):
        for item in schema:
            yield from _prune_schema(item)
    elif isinstance(schema, dict):
        for keyword, value in list(schema.items()):
            if keyword in ("pattern", "$ref", "$schema") and isinstance(value, str):
                if not value.startswith("#") and not _is_compilable({keyword: value}):
                    del schema[keyword]
                    yield _shorten_message(f"{keyword} {value!r} cannot be evaluated")
            elif keyword not in ("const", "enum"):
                yield from _prune_schema(value)


def _is_compilable(schema: Any) -> bool:
    try:
        _build_validator(schema)
    except ValueError:
        return False
    return True


def _get_field_path(error: jsonschema_rs.ValidationError, root_label: str) -> str:
    return ".".join(map(str, error.instance_path)) or root_label


def format_validation_error(error: jsonschema_rs.ValidationError, root_label: str) -> str:
    """Format `error` with its field path, or with `root_label` if the path is empty."""
    return f"{_get_field_path(error, root_label)}: {_shorten_message(error.message)}"


def _shorten_message(message: str) -> str:
    """Elide the middle of `message`, which starts with the value and ends with the reason."""
    half = _MAX_MESSAGE_LENGTH // 2
    return message if len(message) <= 2 * half else f"{message[:half]}…{message[-half:]}"

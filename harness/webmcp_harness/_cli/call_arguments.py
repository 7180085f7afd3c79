"""Parses `TOOL [JSON] [TOOL [JSON]]...`."""

import json
import re
from pathlib import Path
from typing import Any, NoReturn

from .._errors import UsageError
from .._utils.files import read_bytes

_TOOL_NAME = re.compile(r"[\w.-]+")


def parse_calls(arguments: list[str]) -> list[tuple[str, Any]]:
    """Return each tool's name with its arguments, or with None if it has none."""
    calls: list[tuple[str, Any]] = []
    for argument in arguments:
        if _TOOL_NAME.fullmatch(argument):
            calls.append((argument, None))
        elif calls and calls[-1][1] is None:
            name = calls[-1][0]
            calls[-1] = name, parse_object(argument, f"arguments of {name}")
        else:
            raise UsageError(f"A tool's name must come before {argument!r}. Is the JSON in quotes?")
    return calls


def parse_object(argument: str, label: str) -> dict[str, Any]:
    """Parse `argument`, which is a JSON object or `@FILE`. `label` names it in errors."""
    source = read_bytes(Path(argument[1:])) if argument.startswith("@") else argument
    try:
        value = json.loads(source, parse_constant=_reject_constant)
    except UnicodeDecodeError:
        raise UsageError(f"{argument[1:]} is not Unicode text: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The {label} are not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise UsageError(f'The {label} must be a JSON object, such as {{"name": "value"}}.')
    return value


def _reject_constant(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON number")

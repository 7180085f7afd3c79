"""Validates a value in bounded time.

The validator cannot be interrupted, so a potentially slow validation runs in a subprocess that
exits at the timeout.
"""

import faulthandler
import json
import subprocess
import sys
from functools import lru_cache
from typing import Any

from .._utils import values
from .cost import estimate_cost, is_within_budget
from .validator import ValidationResult, validate

_TIMEOUT_SECONDS = 1


def check_value(
    schema: str | None, value: Any, root_label: str = "the input", mask: str | None = None
) -> ValidationResult:
    """Like `validate`, with a time limit. A `schema` of None accepts any value."""
    if schema is None:
        return ValidationResult()
    text = json.dumps(value)
    if is_within_budget(_get_cached_cost(schema), text):
        return validate(schema, value, root_label, mask)
    # -P keeps the working directory off `sys.path`.
    command = [sys.executable, "-P", "-m", __name__]
    request = f"{json.dumps([schema, root_label, mask])}\n{text}"
    process = subprocess.run(command, input=request, capture_output=True, text=True, check=False)
    if process.returncode:
        return ValidationResult(
            unchecked=(f"the schema cannot be evaluated within {_TIMEOUT_SECONDS} s",)
        )
    return ValidationResult(*map(tuple, json.loads(process.stdout)))


@lru_cache(maxsize=256)
def _get_cached_cost(schema: str) -> float:
    return estimate_cost(values.parse_json_or_none(schema))


def _run_worker() -> None:
    (schema, root_label, mask), value = map(json.loads, sys.stdin)
    faulthandler.dump_traceback_later(_TIMEOUT_SECONDS, exit=True)
    result = validate(schema, value, root_label, mask)
    json.dump([result.problems, result.unchecked], sys.stdout)


if __name__ == "__main__":
    _run_worker()

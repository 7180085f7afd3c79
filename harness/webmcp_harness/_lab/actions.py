"""The actions that a recording can perform after the load. Each is scored as a run of its own."""

from dataclasses import dataclass, field
from typing import Any

from .._errors import HarnessError


@dataclass(frozen=True)
class Call:
    """Calls the tool `name` with `arguments`."""

    name: str
    arguments: Any = field(default=None, repr=False)


@dataclass(frozen=True)
class Click:
    """Clicks the element that the Playwright `selector` matches."""

    selector: str


@dataclass(frozen=True)
class Fill:
    """Sets the field that the Playwright `selector` matches to `text`, which is never recorded."""

    selector: str
    text: str = field(repr=False)


Action = Call | Click | Fill


class ActionFailedError(HarnessError):
    """A click or a fill could not be performed."""

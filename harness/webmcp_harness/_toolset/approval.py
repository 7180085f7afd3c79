"""The question that a toolset asks before a consequential call or a form's submission."""

import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from .._models import Tool
from .._utils.text import escape_controls
from .._utils.urls import sanitize_url


@dataclass(frozen=True)
class ApprovalRequest:
    kind: Literal["call", "submit"]
    """`call` precedes a consequential tool, and `submit` follows the filling of a form."""
    tool: Tool
    arguments: dict[str, Any]
    """The call's arguments, or the form's values as filled, without its hidden inputs."""

    @property
    def message(self) -> str:
        """The question for a person, with control characters escaped."""
        action = "Run the tool" if self.kind == "call" else "Submit the form"
        values = json.dumps(self.arguments, ensure_ascii=False, indent=2)
        return escape_controls(
            f"{action} {self.tool.name} at {sanitize_url(self.tool.frame_url)}?\n{values}"
        )


ApprovalHook = Callable[[ApprovalRequest], bool | Awaitable[bool]]
Approver = Callable[[ApprovalRequest], Awaitable[str | None]]
"""Returns the rejection reason, or None to approve. It may raise `ApprovalDeferredError`."""


class ApprovalDeferredError(Exception):
    """Suspends a call until it is run again with an approver that has the answer to `request`."""

    def __init__(self, request: ApprovalRequest) -> None:
        self.request = request


async def ask_hook(hook: ApprovalHook | None, request: ApprovalRequest) -> str | None:
    """The `Approver` for a user's `hook`. Anything but True is a rejection."""
    if not hook:
        return "it needs approval, and the application has not set an `approve` hook"
    answer = hook(request)
    if inspect.isawaitable(answer):
        answer = await answer
    return None if answer is True else "the user did not approve it"

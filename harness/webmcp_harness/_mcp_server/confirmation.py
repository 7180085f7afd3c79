"""Asks the client's user to confirm a consequential call or a form's submission."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from .._toolset.approval import ApprovalDeferredError, ApprovalRequest, Approver
from .._toolset.call import ToolCall

_CONFIRMATION_KEY = "confirm"
_EMPTY_SCHEMA = {"type": "object", "properties": {}}


@dataclass(frozen=True)
class _SuspendedCall:
    call: ToolCall
    params: types.CallToolRequestParams
    expiry_task: asyncio.Task[None]


class Confirmations:
    """Each confirmation expires after `timeout_ms`, unless that is 0."""

    def __init__(self, timeout_ms: float) -> None:
        self._timeout_seconds = timeout_ms / 1000 or None
        self._suspended: dict[str, _SuspendedCall] = {}
        self._expiry_tasks: set[asyncio.Task[None]] = set()

    async def request_confirmation(
        self, context: ServerRequestContext, request: ApprovalRequest
    ) -> str | None:
        """The `Approver` for the client of `context`."""
        if not _supports_elicitation(context):
            if request.kind == "call":
                return None  # Such a client asks before the call, because of `destructiveHint`.
            return "a person must confirm it, and this client does not support elicitation"
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            raise ApprovalDeferredError(request)
        try:
            async with asyncio.timeout(self._timeout_seconds):
                response = await context.session.elicit_form(
                    request.message, _EMPTY_SCHEMA, context.request_id
                )
        except TimeoutError:
            return "the confirmation timed out"
        except (MCPError, ValidationError) as error:
            return f"the client could not ask for confirmation ({error})"
        return _get_rejection_reason(response)

    def suspend_call(
        self, call: ToolCall, params: types.CallToolRequestParams, request: ApprovalRequest
    ) -> types.InputRequiredResult:
        """Store `call` and return its elicitation request (protocols from 2026-07-28).

        The client repeats the request `params` with the response.
        """
        token = secrets.token_urlsafe()
        expiry_task = asyncio.create_task(self._expire_call(token))
        self._expiry_tasks.add(expiry_task)
        expiry_task.add_done_callback(self._expiry_tasks.discard)
        self._suspended[token] = _SuspendedCall(call, params, expiry_task)
        elicitation = types.ElicitRequestFormParams(
            message=request.message, requested_schema=_EMPTY_SCHEMA
        )
        return types.InputRequiredResult(
            input_requests={_CONFIRMATION_KEY: types.ElicitRequest(params=elicitation)},
            request_state=token,
        )

    def resume_call(self, params: types.CallToolRequestParams) -> tuple[ToolCall, Approver] | None:
        """Return the call that `params` responds to, and an approver that has the response.

        Returns None if the token is unknown, expired or already used.
        """
        suspended = self._suspended.pop(params.request_state or "", None)
        if not suspended:
            return None
        suspended.expiry_task.cancel()
        original = suspended.params
        reason = _get_rejection_reason((params.input_responses or {}).get(_CONFIRMATION_KEY))
        if (params.name, params.arguments or {}) != (original.name, original.arguments or {}):
            reason = "the response came with a different call"
        answered_kind = "submit" if suspended.call.has_filled_form else "call"

        async def get_response(request: ApprovalRequest) -> str | None:
            if request.kind != answered_kind:
                raise ApprovalDeferredError(request)
            return reason

        return suspended.call, get_response

    async def _expire_call(self, token: str) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.Event().wait(), self._timeout_seconds)
        if suspended := self._suspended.pop(token, None):
            await suspended.call.cancel()


def _supports_elicitation(context: ServerRequestContext) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    # An elicitation capability without a mode means form mode.
    return modes is not None and (modes.form is not None or modes.url is None)


def _get_rejection_reason(response: object) -> str | None:
    is_accepted = isinstance(response, types.ElicitResult) and response.action == "accept"
    return None if is_accepted else "the user did not confirm it"

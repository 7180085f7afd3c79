"""Runs the calls of the `call` command."""

import asyncio
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from typing import Any, Unpack

from .._models import CallResult, Diagnostic
from .._observer.facade import get_core
from .._observer.options import CallOptions
from .._utils.urls import get_origin
from ..async_api import Observer
from .settings import Settings
lazy from .._audit.write_blocker import WriteBlocker, get_unsafe_endpoint
lazy from .._audit.write_policy import WritePolicy
lazy from .._sources.resolver import SourceResolver


class CallRunner:
    def __init__(
        self,
        observer: Observer,
        settings: Settings,
        url: str,
        *,
        submit: bool,
        cancel_after: int | None,
    ) -> None:
        self._observer, self._settings, self._url = observer, settings, url
        self._submit, self._cancel_after = submit, cancel_after
        self._blocker: WriteBlocker | None = None

    def block_writes(self, allowed: Iterable[str]) -> AbstractAsyncContextManager[None]:
        self._blocker = WriteBlocker(get_core(self._observer), WritePolicy(allowed))
        return self._blocker.block_writes(is_page_discarded=True)

    async def run_call(
        self, name: str, arguments: Any, **options: Unpack[CallOptions]
    ) -> CallResult:
        """Return the result, with its blocked writes marked and its stack source-mapped."""
        result: CallResult
        write_index = len(self._blocker.blocked_requests) if self._blocker else 0
        if self._cancel_after is None:
            result = await self._observer.call(name, arguments, **options)
        else:
            call = await self._observer.start(name, arguments, **options)
            timer = asyncio.get_running_loop().call_later(self._cancel_after / 1000, call.cancel)
            result = await call.wait()
            timer.cancel()
        if self._submit and result.status == "awaiting_submit":
            result = await result.submit()
        if self._blocker:
            result = await _add_blocked_writes(result, self._blocker, write_index)
        if result.error and result.error.stack:
            headers = {get_origin(self._url): self._settings.access.headers}
            resolver = SourceResolver(get_core(self._observer), headers)
            stack = await resolver.resolve_positions(result.error.stack)
            error = result.error.model_copy(update={"stack": stack})
            result = result.model_copy(update={"error": error})
        return result


async def _add_blocked_writes(result: CallResult, blocker: WriteBlocker, index: int) -> CallResult:
    """Mark the blocked effects, and name the other requests blocked from `index` on."""
    await blocker.wait_for_interception(result.effects, index)
    others = set(blocker.blocked_requests[index:]) - set(map(get_unsafe_endpoint, result.effects))
    diagnostics = [
        Diagnostic(code="write", message=f"{endpoint} was blocked. No task links it to this call.")
        for endpoint in sorted(others)
    ]
    effects = blocker.mark_blocked(result.effects, index)
    return result.model_copy(
        update={"effects": effects, "diagnostics": [*result.diagnostics, *diagnostics]}
    )

"""Lists and calls a page's tools on behalf of a model."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack

from .._errors import LimitError, UsageError
from .._models import CallResult, Snapshot
from .._utils.text import format_suggestion, join_truncated
from .._utils.urls import sanitize_url
from ..async_api import ContextObserver, Observer
from .approval import ApprovalHook, Approver, ask_hook
from .call import ToolCall
from .listing import Listing, ToolDefinition, get_partial_list_warning
from .pages import PageStack, read_json_ld
from .results import ToolResult, create_failure, describe_change, describe_location

_MAX_AVAILABLE_NAMES = 40


class ToolsetOptions(TypedDict, total=False):
    approve: ApprovalHook | None
    """Decides on consequential calls and form submissions. Without it, both are rejected."""
    context_observer: ContextObserver | None
    """The `ContextObserver` that the observer came from. With it, popups are followed."""
    cross_origin: bool
    """Also exposes the tools of cross-origin frames."""
    reserved_names: Collection[str]
    """The agent's own tool names. A page's tool with such a name gets a suffix."""
    on_change: Callable[[], None]
    """Called when the tools may have changed."""


class Toolset:
    """The tools of the page that `observer` observes, for any agent framework."""

    def __init__(self, observer: Observer, **options: Unpack[ToolsetOptions]) -> None:
        if not isinstance(observer, Observer):
            raise UsageError("observer must be an Observer from webmcp_harness.async_api.")
        if unknown := options.keys() - ToolsetOptions.__optional_keys__:
            known = ", ".join(sorted(ToolsetOptions.__optional_keys__))
            raise UsageError(f"There is no option {min(unknown)}: choose from {known}.")
        self._approver = partial(ask_hook, options.get("approve"))
        self._cross_origin = options.get("cross_origin", False)
        self.reserved_names = frozenset(options.get("reserved_names", ()))
        self._pages = PageStack(
            observer, options.get("context_observer"), options.get("on_change", lambda: None)
        )
        self._call_lock = asyncio.Lock()
        self._listed_observer = observer
        self._reported_listing: Listing | None = None
        """The tools that the model knows of, from a listing or from the notes of a result."""
        self.listing = Listing()
        self.snapshot: Snapshot | None = None
        """The snapshot that `listing` was made from."""

    @property
    def observer(self) -> Observer:
        """The observer of the current page, which is a popup while one is followed."""
        return self._pages.current

    async def list_tools(self) -> list[ToolDefinition]:
        """Wait until the page's tools are stable, and return them. Call it before each step."""
        await self.refresh()
        self.mark_reported()
        return list(self.listing.definitions.values())

    async def call_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> ToolResult:
        """Run the tool `name` after all earlier calls, and wait until the tools are stable again.

        A failure that a model can act on is a result. Raises `PageError` if the page has crashed
        or closed.
        """
        return await self.run_call(ToolCall(name, arguments or {}), self._approver)

    async def run_call(self, call: ToolCall, approver: Approver) -> ToolResult:
        """Run `call`, or resume it after `ApprovalDeferredError`."""
        async with self._call_lock:
            try:
                return await self._run_call(call, approver)
            except (UsageError, LimitError) as error:
                return create_failure("error", str(error))

    async def navigate(self, load_page: Callable[[Observer], Awaitable[Snapshot]]) -> ToolResult:
        """Leave all popups, and await the snapshot of `load_page(observer)` as a call."""
        async with self._call_lock:
            snapshot = await load_page(self._pages.root)
            self._pages.leave_popups()
            self.apply_snapshot(snapshot)
            return self._add_notes(ToolResult("navigated"), has_navigated=True)

    async def refresh(self) -> Snapshot:
        """Wait for a stable snapshot, update `listing` from it, and return it."""
        snapshot = await self._pages.take_snapshot()
        self.apply_snapshot(snapshot)
        return snapshot

    def apply_snapshot(self, snapshot: Snapshot) -> None:
        """Update `listing` from `snapshot`, the latest one of the current page."""
        self.snapshot, self._listed_observer = snapshot, self.observer
        self._pages.changed_names.clear()
        self.listing = self.listing.derive_from_snapshot(
            snapshot, cross_origin=self._cross_origin, reserved_names=self.reserved_names
        )
        self._reported_listing = self._reported_listing or self.listing

    def mark_reported(self) -> None:
        """Record that the model receives `listing`, so results name only later changes."""
        self._reported_listing = self.listing

    async def _run_call(self, call: ToolCall, approver: Approver) -> ToolResult:
        definition = call.definition if call.has_filled_form else await self._find_tool(call.name)
        if not definition:
            return self._add_notes(self._create_not_found_failure(call.name))
        assert self.snapshot
        observer, previous_url = self.observer, self.snapshot.url
        run = call.run if observer is self._pages.root else call.run_in_popup
        result = await run(observer, definition, approver)
        popup_note = await self._update_after_call(observer, call.result)
        if result.status == "not_found":
            result = self._create_not_found_failure(call.name)
        has_navigated = (
            result.status == "navigated"
            or observer is not self.observer
            or self.snapshot.url != previous_url
        )
        if has_navigated and result.status == "completed":
            result = replace(result, json_ld=await read_json_ld(self.observer.page))
        return self._add_notes(result, popup_note, has_navigated=has_navigated)

    async def _update_after_call(self, observer: Observer, result: CallResult | None) -> str | None:
        """Update the current page and `listing`. Return a note if a popup opened or ended."""
        if result:
            await self._pages.follow_popups(result.opened_pages)
        if not (observer is self.observer is self._pages.root):
            await self.refresh()
        elif result and result.snapshot:
            self.apply_snapshot(result.snapshot)
        if observer not in self._pages:
            return "The popup has closed or has no tools left."
        if observer is not self.observer:
            return "The call opened a popup. Its tools replace the page's until it closes."
        if result and result.opened_urls:
            urls = ", ".join(map(sanitize_url, result.opened_urls))
            return f"The call opened {urls} in a popup, and the browser stays on this page."
        return None

    async def _find_tool(self, name: str) -> ToolDefinition | None:
        """Return the current definition, whose hints decide whether approval is needed."""
        definition = self.listing.definitions.get(name)
        if (
            not definition
            or definition.tool.name in self._pages.changed_names
            or self._listed_observer is not self.observer
            or self.observer.page.is_closed()
        ):
            await self.refresh()
        return self.listing.definitions.get(name)

    def _create_not_found_failure(self, name: str) -> ToolResult:
        """Build the message here, because the observer's could name tools that are not exposed."""
        names = [other for other in self.listing.definitions if other != name]
        message = f"Nothing ran: the page has no tool {name} now.{format_suggestion(name, names)}"
        available = join_truncated(names, _MAX_AVAILABLE_NAMES) or "none"
        return create_failure("not_found", f"{message} Available tools: {available}.")

    def _add_notes(
        self, result: ToolResult, popup_note: str | None = None, *, has_navigated: bool = False
    ) -> ToolResult:
        assert self.snapshot and self._reported_listing
        change = self.listing.compute_change(self._reported_listing)
        self.mark_reported()
        notes = (
            popup_note,
            describe_location(self.snapshot) if has_navigated else None,
            describe_change(change),
            get_partial_list_warning(self.snapshot),
        )
        return replace(
            result,
            notes=[note for note in notes if note],
            added=change.added,
            removed=change.removed,
            changed=change.changed,
            url=sanitize_url(self.snapshot.url) if has_navigated else None,
        )

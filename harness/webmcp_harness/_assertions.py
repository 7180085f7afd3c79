"""Assertions in the style of Playwright's `expect`, for the sync and the async API."""

import os
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from time import monotonic
from typing import Any, Unpack, cast

from ._audit.options import AuditConfig, AuditOptions, create_config
from ._baseline import Baseline, create_records, describe_differences
from ._errors import UsageError, WaitTimeoutError
from ._models import Snapshot
from ._observer.diagnostics import may_be_partial
from ._observer.facade import ObserverBase, get_core
from ._observer.options import FAST_FORWARD_MS, WaitOptions, resolve_options
from ._utils.redaction import redact_text
from ._utils.text import escape_controls, format_count, join_truncated
from ._utils.urls import sanitize_url
lazy from ._audit.assertion import describe_audit_failures

Names = str | Iterable[str]
_MAX_LISTED_NAMES = 50
_MIN_RETRY_TIMEOUT_MS = 1000
_PARTIAL_LIST = "The list may be partial."


class ToolAssertions[Outcome]:
    """Each assertion waits until the tools are stable, and takes the options of `snapshot`."""

    def __init__(self, observer: ObserverBase) -> None:
        if not isinstance(observer, ObserverBase):
            raise UsageError(
                "This expect() takes an Observer. For anything else, use Playwright's."
            )
        self._core = get_core(observer)

    def to_have_tools(self, names: Names, **options: Unpack[WaitOptions]) -> Outcome:
        """Assert that the page has the tools `names`, retrying until `timeout`.

        Other tools are allowed, so a list that may be partial can pass.
        """
        __tracebackhide__ = True
        return self._run(self._assert_present(_to_name_set(names), options))

    def to_have_exact_tools(self, names: Names, **options: Unpack[WaitOptions]) -> Outcome:
        """Assert that the page has the tools `names` and no others, in any order."""
        __tracebackhide__ = True
        expected = _to_name_set(names)

        def find_errors(snapshot: Snapshot) -> list[str]:
            unexpected = _get_tool_names(snapshot) - expected
            return [*_describe_missing(expected, snapshot), *_describe_unexpected(unexpected)]

        expectation = f"to have exactly {_format_names(expected)}"
        return self._run(self._assert_complete_list(expectation, find_errors, options))

    def not_to_have_tools(self, names: Names, **options: Unpack[WaitOptions]) -> Outcome:
        """Assert that the page has none of the tools `names`."""
        __tracebackhide__ = True
        forbidden = _to_name_set(names)

        def find_errors(snapshot: Snapshot) -> list[str]:
            return _describe_unexpected(_get_tool_names(snapshot) & forbidden)

        expectation = f"to lack {_format_names(forbidden)}"
        return self._run(self._assert_complete_list(expectation, find_errors, options))

    def to_match_baseline(
        self, path: str | Path, *, name: str | None = None, **options: Unpack[WaitOptions]
    ) -> Outcome:
        """Assert that the tools equal an entry of the baseline file at `path`.

        The entry is `name`, or by default the page's URL. If WEBMCP_UPDATE is 1, as
        `pytest --webmcp-update` sets it, the entry is written instead.
        """
        __tracebackhide__ = True

        def find_errors(snapshot: Snapshot) -> list[str]:
            baseline, actual = Baseline(path, missing_ok=True), create_records(snapshot)
            key = baseline.get_key(snapshot.url, name)
            if os.environ.get("WEBMCP_UPDATE") != "1":
                if key not in baseline.pages:
                    return [f"It has no entry {key}: write one with `pytest --webmcp-update`."]
                return describe_differences(baseline.pages[key], actual)
            if snapshot.diagnostics and not actual:
                return ["The page has diagnostics and no tools, so the entry was not written."]
            if snapshot.pending and not self._get_fast_forward(options):
                return ["Work is pending and fast_forward is 0, so the entry was not written."]
            if not may_be_partial(snapshot):
                baseline.update({key: actual})
            return []

        return self._run(self._assert_complete_list(f"to match {path}", find_errors, options))

    def to_pass_audit(
        self,
        *,
        tools: Names = (),
        allow_writes: Names = (),
        ignore: Names = (),
        strict: bool = False,
        **options: Unpack[AuditOptions],
    ) -> Outcome:
        """Assert that the lint and the generated calls of `webmcp-observe audit` find no error.

        Each argument has the meaning of that command's option. Writes are blocked meanwhile.
        """
        __tracebackhide__ = True
        config = create_config(_to_name_set(tools), _to_name_set(allow_writes), options)
        return self._run(self._assert_audit_passes(config, _to_name_set(ignore), strict))

    async def _assert_audit_passes(
        self, config: AuditConfig, ignore: set[str], strict: bool
    ) -> None:
        __tracebackhide__ = True
        snapshot = await self._core.take_snapshot({"fast_forward": self._get_fast_forward({})})
        errors = [_PARTIAL_LIST] if may_be_partial(snapshot) else []
        errors += await describe_audit_failures(self._core, snapshot, config, ignore, strict=strict)
        if errors:
            raise _create_error("to pass the audit", errors, snapshot)

    def _get_fast_forward(self, options: WaitOptions) -> float:
        """The assertion's option overrides the observer's, which overrides the default."""
        fast_forward = resolve_options(options, WaitOptions, self._core.defaults)["fast_forward"]
        return FAST_FORWARD_MS if fast_forward is None else fast_forward

    def _run(self, assertion: Coroutine[Any, Any, None]) -> Outcome:
        __tracebackhide__ = True
        return cast(Outcome, self._core.connection.driver.run(assertion))

    async def _assert_present(self, expected: set[str], options: WaitOptions) -> None:
        __tracebackhide__ = True
        timeout = resolve_options(options, WaitOptions, self._core.defaults)["timeout"]
        deadline = monotonic() * 1000 + timeout
        snapshot = await self._core.take_snapshot(options)
        while missing := expected - _get_tool_names(snapshot):
            remaining_ms = deadline - monotonic() * 1000
            if remaining_ms <= 0:
                errors = [_PARTIAL_LIST] if may_be_partial(snapshot) else []
                errors += _describe_missing(expected, snapshot)
                expectation = f"to have {_format_names(expected)} within {timeout:,.0f} ms"
                raise _create_error(expectation, errors, snapshot)
            with suppress(WaitTimeoutError):
                await self._core.wait_for_tool(min(missing), remaining_ms)
            retry_timeout = max(deadline - monotonic() * 1000, min(timeout, _MIN_RETRY_TIMEOUT_MS))
            snapshot = await self._core.take_snapshot(options | {"timeout": retry_timeout})

    async def _assert_complete_list(
        self, expectation: str, find_errors: Callable[[Snapshot], list[str]], options: WaitOptions
    ) -> None:
        """For assertions that claim that no other tool will be registered."""
        __tracebackhide__ = True
        fast_forward = self._get_fast_forward(options)
        snapshot = await self._core.take_snapshot(options | {"fast_forward": fast_forward})
        errors = [_PARTIAL_LIST] if may_be_partial(snapshot) else []
        errors += find_errors(snapshot)
        if errors:
            raise _create_error(expectation, errors, snapshot)


def _create_error(expectation: str, errors: list[str], snapshot: Snapshot) -> AssertionError:
    tool_count = format_count(len(snapshot.tools), "tool")
    lines = [
        f"Expected {sanitize_url(snapshot.url)} {expectation}",
        *(f"  {error}" for error in errors),
        f"Found {_format_names(_get_tool_names(snapshot))} ({tool_count}, "
        f"verdict {snapshot.verdict} after {snapshot.waited_ms:,.0f} ms)",
        *(f"  still awaited: {redact_text(blocker)}" for blocker in snapshot.blockers),
        *(f"  pending: {redact_text(task)}" for task in snapshot.pending),
        *(
            f"  {diagnostic.code}: {diagnostic.redact_message()}"
            for diagnostic in snapshot.diagnostics
        ),
    ]
    return AssertionError(escape_controls("\n".join(lines)))


def _describe_missing(expected: set[str], snapshot: Snapshot) -> Iterator[str]:
    actual = _get_tool_names(snapshot)
    for name in sorted(expected - actual):
        similar = get_close_matches(name, actual - expected, n=1)
        yield f"- {name} is missing" + (f" (the nearest is {similar[0]})" if similar else "")


def _describe_unexpected(names: set[str]) -> list[str]:
    return [f"+ {name} is unexpected" for name in sorted(names)]


def _get_tool_names(snapshot: Snapshot) -> set[str]:
    return {tool.name for tool in snapshot.tools}


def _to_name_set(names: Names) -> set[str]:
    name_list = [names] if isinstance(names, str) else list(names)
    # Other types never equal a name, so `not_to_have_tools` would always pass.
    if not all(isinstance(name, str) for name in name_list):
        raise UsageError("names must be a tool's name or a list of names, as strings.")
    return set(name_list)


def _format_names(names: set[str]) -> str:
    return join_truncated(sorted(names), _MAX_LISTED_NAMES) or "no tools"

"""Audits the tools of a loaded page."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

import msgspec

from .._errors import PageError
from .._models import Snapshot, Tool
from .._observer.core import ObserverCore
from .._observer.options import FAST_FORWARD_MS
from .._page.connection import DocumentGoneError
from .._page.driver import AsyncDriver
from .._schemas.meta_schema import find_schema_error
from .._sources.resolver import SourceResolver
from .._utils.redaction import redact_text
from .._utils.text import format_single_line
from .._utils.urls import get_origin
from .call_checks import is_read_only
from .caller import ToolCaller, ToolUnavailableError
from .finding import Finding
from .lint import LintedPage, ToolFacts, lint_page
from .options import AuditConfig
from .write_blocker import Endpoint, WriteBlocker
from .write_policy import WritePolicy
lazy from .inputs import InputGenerator
lazy from .tool_tester import Failure, ToolTester

_COMMAND_TIMEOUT_MS = 2000


class Auditor:
    def __init__(
        self,
        core: ObserverCore,
        config: AuditConfig,
        *,
        page_url: str,
        headers_by_origin: Mapping[str, Mapping[str, str]] | None = None,
        audited_tools: set[str] | None = None,
        on_status: Callable[[str], object] = str,
    ) -> None:
        """Prepare to audit the page that `core` has loaded from `page_url`.

        Args:
            headers_by_origin: Sent with the requests for source maps.
            audited_tools: Shared by the pages of a site. A tool that another page has already
                searched is called with its simplest input only.
        """
        self._core, self._config, self._page_url = core, config, page_url
        self._audited_tools = set() if audited_tools is None else audited_tools
        self._on_status = on_status
        self._resolver = SourceResolver(core, headers_by_origin or {})
        self._blocker = WriteBlocker(core, WritePolicy(config.allow_writes))
        self._background_writes: set[Endpoint] = set()
        self.call_counts: Counter[str] = Counter()

    async def audit_tools(self, snapshot: Snapshot, *, is_page_discarded: bool) -> list[Finding]:
        """Unless `is_page_discarded`, the page can write again afterwards."""
        page = LintedPage(get_origin(snapshot.url), snapshot.tools, await self._read_tool_facts())
        findings = [await self._resolve_source(finding) for finding in lint_page(page)]
        # Tools that change the page go last, so that the others see it as it was loaded.
        tools = sorted(filter(self._is_callable, snapshot.tools), key=is_read_only, reverse=True)
        if not tools:
            return findings
        async with self._blocker.block_writes(is_page_discarded=is_page_discarded):
            try:
                for tool in tools:
                    async for finding in self._test_tool(tool, snapshot):
                        findings.append(await self._resolve_source(finding))
                    if self._core.connection.has_failed:
                        break
            finally:
                if not is_page_discarded:
                    await self._send_to_documents("cancelGuardedTimers")
        return findings

    def _is_callable(self, tool: Tool) -> bool:
        is_safe = is_read_only(tool) and not tool.annotations.get("consequentialHint")
        is_selected = any(fnmatchcase(tool.name, glob) for glob in self._config.tools)
        return bool(self._config.calls) and (is_safe or is_selected)

    async def _test_tool(self, tool: Tool, snapshot: Snapshot) -> AsyncIterator[Finding]:
        self._on_status(f"Calling {tool.name}")
        schema = {} if tool.input_schema is None else tool.input_schema
        if find_schema_error(json.dumps(schema), is_input=True):
            return  # The lint has reported it.
        identity = json.dumps(
            [tool.origin, tool.name, tool.description, schema, tool.output_schema]
        )
        input_count = 1 if identity in self._audited_tools else self._config.calls
        self._audited_tools.add(identity)
        is_async = isinstance(self._core.connection.driver, AsyncDriver)
        generator = InputGenerator(schema, self._config.seed, input_count, is_async=is_async)
        if not (inputs := await generator.generate_inputs()):
            yield _create_skip_finding(tool, "No input could be generated from its schema")
            return
        if len(inputs) == 1 < input_count:
            inputs *= 2  # A tool without parameters may still fail when it is called again.
        caller = ToolCaller(self._core, self._blocker, tool, snapshot.url)
        tester = ToolTester(caller, self._blocker, generator, self._config, self._background_writes)
        try:
            await tester.test_inputs(inputs)
        except ToolUnavailableError:
            yield _create_skip_finding(tool, "It was gone after an earlier call and a reload")
        except PageError as error:
            message = f"The page failed while it was being called: {redact_text(str(error))}"
            yield Finding(code="page-failed", level="error", tool=tool.name, message=message)
        self.call_counts[tool.name] += caller.call_count
        is_ambiguous = sum(other.name == tool.name for other in snapshot.tools) > 1
        for failure in tester.failures.values():
            options = self._iter_call_options(tool, failure, tester.has_written, is_ambiguous)
            arguments = tool.name, json.dumps(failure.arguments), *options
            fault = failure.fault
            details = (redact_text(format_single_line(line)) for line in fault.details)
            yield Finding(
                code=fault.code,
                level=fault.level,
                tool=tool.name,
                message="\n".join([fault.summary, *details]),
                reproduce=self._config.format_command("call", self._page_url, *arguments),
                source=fault.source or tool.source,
            )

    def _iter_call_options(
        self, tool: Tool, failure: Failure, has_written: bool, is_ambiguous: bool
    ) -> Iterator[str]:
        """Yield the options with which `call` shows `failure`."""
        fault = failure.fault
        if is_ambiguous:
            yield f"--frame={redact_text(tool.frame_url)}"
        if fault.code == "hangs":
            yield f"--timeout={self._config.call_timeout:.0f}"
        if fault.code == "ignores-cancel":
            yield "--cancel-after=0"
        if fault.is_effect or fault.code == "ignores-cancel":
            yield f"--fast-forward={FAST_FORWARD_MS}"
        if has_written:
            yield "--block-writes"
            yield from (f"--allow-writes={entry}" for entry in self._config.allow_writes)

    async def _resolve_source(self, finding: Finding) -> Finding:
        source = finding.source and redact_text(
            await self._resolver.resolve_positions(finding.source)
        )
        return finding.model_copy(update={"source": source and format_single_line(source)})

    async def _read_tool_facts(self) -> dict[tuple[str, str], ToolFacts]:
        facts = {}
        for frame_id, text in await self._send_to_documents("describeTools"):
            with suppress(ValueError):
                entry = msgspec.json.decode(text, type=ToolFacts)
                facts[frame_id, entry.name] = entry
        return facts

    async def _send_to_documents(self, command: str) -> list[tuple[str, str]]:
        """Return the texts in the replies, each with the id of its frame."""
        connection, texts = self._core.connection, []
        for document in list(connection.frames.documents.values()):
            with suppress(TimeoutError, DocumentGoneError, PageError):
                deadline = connection.now() + _COMMAND_TIMEOUT_MS
                if not document.barred and (
                    reply := await connection.send_command(document, command, {}, deadline)
                ):
                    texts += [(document.frame_id, text) for text in reply.texts]
        return texts


def _create_skip_finding(tool: Tool, reason: str) -> Finding:
    message = f"{reason}, so it was not tested in full."
    return Finding(code="not-called", level="note", tool=tool.name, message=message)

"""Analyzes the source code that a page has loaded.

Reading a response has no timeout. It therefore starts only from an event handler, where a page
that is unresponsive cannot block a wait.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from .._analysis.analyzer import CallSiteAnalyzer
from .._trace import events as ev
from .connection import DocumentGoneError, PageConnection
from .context_memory import get_context_memory
from .frames import LiveDocument
from .messages import SourceSearchNeeded
from .network import NetworkManager

_SEARCH_TIMEOUT_MS = 300
# Applications have their own objects named toolManager, so the name alone is not evidence.
_DRAFT_API = re.compile(
    r"""\b(?:window|self|globalThis)\??\.toolManager\b"""
    r"""|["'`]toolManager["'`]\s*in\s+(?:window|self|globalThis)\b"""
    r"""|\btypeof\s+toolManager\b|\bnaturalLanguageProperties\b"""
)


class SourceInspector:
    def __init__(self, connection: PageConnection, network: NetworkManager, *, draft: bool) -> None:
        """`draft` is whether the page is given the draft API."""
        self._connection = connection
        self._network = network
        self._draft = draft
        depths = get_context_memory(connection.page.context).application_depths
        self._analyzer = CallSiteAnalyzer(network, depths)
        self._is_searching = False
        self._shared_worker_document_ids: set[int] = set()

    def feed(self, event: ev.Event) -> None:
        self._analyzer.feed(event)
        self._is_searching |= type(event) is SourceSearchNeeded
        if type(event) is ev.SharedWorkerStarted:
            self._shared_worker_document_ids.add(event.doc)
        elif type(event) is ev.DocumentClosed:
            self._shared_worker_document_ids.discard(event.doc)

    def analyze_call_sites(self) -> None:
        # While scripts are loading the page is awaited anyway, and reading would slow it down.
        # The page is never told that a shared worker's script has loaded.
        is_loading = self._network.is_loading_scripts and not self._shared_worker_document_ids
        if not is_loading and self._analyzer.has_queued_call_sites:
            self._connection.driver.spawn(self._emit_analyses())

    async def request_search(self, deadline: float, is_cancelled: Callable[[], object]) -> None:
        """Wait briefly for `search_for_absent_apis`, which the main document triggers once."""
        connection = self._connection
        if main := connection.frames.main:
            with suppress(DocumentGoneError, TimeoutError):
                await connection.send_command(main, "requestSourceSearch", {}, deadline)
        deadline = min(deadline, connection.now() + _SEARCH_TIMEOUT_MS)
        await connection.wait_until(lambda: not self._is_searching or is_cancelled(), deadline)
        self._is_searching = False

    def search_for_absent_apis(self, document: LiveDocument) -> None:
        """Emit a notice for each API version that the page's scripts use and that is absent.

        A feature test for `provideContext` or `window.toolManager` leaves no other trace.
        """
        self._connection.driver.spawn(self._search(document))

    async def _emit_analyses(self) -> None:
        self._connection.emit(*await self._analyzer.analyze_queued())

    async def _search(self, document: LiveDocument) -> None:
        details_by_code = {}
        for url in self._network.source_urls:
            if not (script := await self._network.read_script(url)):
                continue
            if ".provideContext" in script.text and script.webmcp_offsets:
                details_by_code["legacy-api"] = "provideContext()"
            if not self._draft and _uses_draft_api(script.text):
                details_by_code["draft-api"] = "window.toolManager"
        for code, detail in details_by_code.items():
            self._connection.emit(ev.Notice(doc=document.id, code=code, detail=detail))
        self._is_searching = False
        self._connection.driver.wake()


def _uses_draft_api(source: str) -> bool:
    return "toolManager" in source and "registerTool" in source and bool(_DRAFT_API.search(source))

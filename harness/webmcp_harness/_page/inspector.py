"""Finds, through CDP, what a page's own scripts cannot see.

That is origin-trial verdicts, forms in closed shadow roots, and the owner element of each frame.
polyfill/harness/platform.js has the page's side.
"""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import batched
from math import inf
from weakref import WeakSet

lazy from playwright.async_api import CDPSession

from .connection import BACKGROUND_TIMEOUT_MS, DocumentGoneError, PageConnection
from .frames import LiveDocument, Params, is_cross_origin
from .notices import NoticeReporter
from .origin_trials import describe_rejected_token, find_webmcp_trial

_HOOKS = "globalThis.__webmcpHarnessHooks"
_SHADOW_FORMS = ":host form[toolname]"
_FRAME_PROCESS_TIMEOUT_MS = 1000
"""Short, so that a frame that hangs in its own process does not time out the page's wait."""


class Inspector:
    """Its public methods start background jobs, so they block under the sync driver."""

    def __init__(self, connection: PageConnection, notices: NoticeReporter) -> None:
        self._connection = connection
        self._notices = notices
        self._unsearched: dict[CDPSession, set[LiveDocument]] = {}
        """The documents that may have closed shadow roots which no search has covered."""
        self._searching_sessions: set[CDPSession] = set()
        self._loaded_documents: WeakSet[LiveDocument] = WeakSet()

    def inspect(self, document: LiveDocument) -> None:
        """Check the origin-trial tokens and the shadow roots of `document`."""
        if not document.barred:
            self._unsearched.setdefault(document.session, set()).add(document)
            self._check_origin_trial(document)
            self.search_shadow_roots()

    def on_milestone(self, document: LiveDocument, name: str) -> None:
        """No script can detect a closed shadow root that the parser creates, so all are searched.

        One search covers a whole session, so the frames of a loading page share one.
        """
        parent = self._connection.frames.get_parent(document.frame_id)
        if name == "load":
            self._loaded_documents.add(document)
        elif not document.barred:
            self._unsearched.setdefault(document.session, set()).add(document)
            if "origin-trial" in document.headers:
                self._check_origin_trial(document)
        if not parent or parent.session is not document.session or parent in self._loaded_documents:
            self.search_shadow_roots()

    def search_shadow_roots(self, max_timeout_ms: float = inf) -> None:
        """Start the searches that are outstanding."""
        for session in list(self._unsearched):
            if session in self._unsearched and session not in self._searching_sessions:
                self._searching_sessions.add(session)
                search = partial(self._search_until_current, session)
                self._run_blocking_job(session, search, max_timeout_ms)

    def deny_composition(self, document: LiveDocument) -> None:
        """Hide the draft's tools in `document` from agents."""
        expression = f"{_HOOKS}?.denyComposition()"
        self._run_blocking_job(
            document.session, partial(self._connection.evaluate, document, expression)
        )

    def check_delegation(self, frame_id: str, url: str) -> None:
        """Bar the frame that is navigating to `url`, unless its owner element delegates tools."""
        parent = self._connection.frames.get_parent(frame_id)
        if parent and is_cross_origin(url, parent):
            self._connection.run_in_background(partial(self._check_owner, parent, frame_id, url))

    def _run_blocking_job(
        self,
        session: CDPSession,
        job: Callable[[float], Awaitable[object]],
        max_timeout_ms: float = inf,
    ) -> None:
        is_main = self._connection.frames.is_main_session(session)
        timeout_ms = BACKGROUND_TIMEOUT_MS if is_main else _FRAME_PROCESS_TIMEOUT_MS
        self._connection.run_in_background(
            job, timeout_ms=min(timeout_ms, max_timeout_ms), blocks_waits=True
        )

    async def _check_owner(
        self, parent: LiveDocument, frame_id: str, url: str, deadline: float
    ) -> None:
        send = partial(self._connection.send, parent.session, deadline=deadline)
        owner = await send("DOM.getFrameOwner", {"frameId": frame_id})
        element = await send("DOM.describeNode", {"backendNodeId": owner["backendNodeId"]})
        attributes = dict(batched(element["node"].get("attributes", ()), 2, strict=True))
        barred = True
        if allow := attributes.get("allow"):
            expression = f"{_HOOKS}?.delegatesTools({json.dumps(allow)})"
            barred = await self._connection.evaluate(parent, expression, deadline) is False
        self._connection.frames.set_barred(frame_id, url, barred=barred)

    def _check_origin_trial(self, document: LiveDocument) -> None:
        if document.opened.url.startswith(("http:", "https:")):
            self._run_blocking_job(document.session, partial(self._report_origin_trial, document))

    async def _report_origin_trial(self, document: LiveDocument, deadline: float) -> None:
        params = {"frameId": document.frame_id}
        reply = await self._connection.send(
            document.session, "Page.getOriginTrials", params, deadline
        )
        if not (trial := find_webmcp_trial(reply["originTrials"])):
            return
        if trial["status"] == "Enabled":
            self._notices.report(document, "origin-trial-enabled", "WebMCP")
            return
        for token in trial["tokensWithStatus"]:
            self._notices.report(document, "origin-trial", describe_rejected_token(token))

    async def _search_until_current(self, session: CDPSession, deadline: float) -> None:
        try:
            while documents := self._unsearched.pop(session, None):
                # A navigation invalidates the search's nodes.
                with suppress(DocumentGoneError):
                    if await self._reveal_shadow_forms(session, deadline):
                        for document in filter(self._connection.frames.is_open, documents):
                            await self._connection.sync(document, deadline)
        finally:
            self._searching_sessions.discard(session)

    async def _reveal_shadow_forms(self, session: CDPSession, deadline: float) -> int:
        """Pass each tool form in a shadow tree to the polyfill, and return their count."""

        async def send(method: str, **params: object) -> Params:
            return await self._connection.send(session, method, params, deadline)

        await send("DOM.getDocument", depth=0)
        try:
            search = await send("DOM.performSearch", query=_SHADOW_FORMS)
            if not (form_count := int(search["resultCount"])):
                return 0
            results = await send(
                "DOM.getSearchResults", searchId=search["searchId"], fromIndex=0, toIndex=form_count
            )
            for node_id in results["nodeIds"]:
                node = await send("DOM.resolveNode", nodeId=node_id, objectGroup=__name__)
                await send(
                    "Runtime.callFunctionOn",
                    objectId=node["object"]["objectId"],
                    functionDeclaration=f"function () {{ {_HOOKS}?.observeShadowAncestors(this) }}",
                )
            await send("Runtime.releaseObjectGroup", objectGroup=__name__)
            return form_count
        finally:
            # While the domain is enabled, the browser sends an event for DOM mutations.
            await send("DOM.disable")

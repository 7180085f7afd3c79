"""Selects the call sites whose source code can shorten a wait, and analyzes each once."""

from dataclasses import dataclass, field
from typing import Protocol

from .._trace import events as ev
from .script import Script
lazy from .call_site import analyze_stack, find_continuation
lazy from .tool_paths import leads_to_tool

_MIN_DELAY_MS = 20
"""A single timer this short ends before its script could be read."""
_IMMEDIATE_KINDS = frozenset({"body", "call", "message", "polyfill", "render", "task"})
_SHORT_KINDS = frozenset({"timer", "frame", "idle", "animation"})
_OWNER_FRAME_COUNT = 3
"""A call site is the application's if any of this many innermost frames is."""
_MAX_FRAME_COUNT = 6
_MAX_SEARCHED_SCRIPTS = 20


@dataclass
class _CallSite:
    event: ev.CallSite
    kind: str = "listen"
    use_count: int = 0
    is_analyzed: bool = False


@dataclass
class _Document:
    call_sites: dict[int, _CallSite] = field(default_factory=dict)
    queue: dict[int, _CallSite] = field(default_factory=dict)
    """The call sites to analyze, by task ID so that a task that ends first removes its entry.
    A frame listener has no task, so its key is the negated ID of its call site."""


class ScriptSource(Protocol):
    @property
    def source_urls(self) -> list[str]: ...

    async def read_script(self, url: str) -> Script | None: ...


class CallSiteAnalyzer:
    """Queues call sites as events arrive, and returns a `CallSiteAnalyzed` event for each."""

    def __init__(self, scripts: ScriptSource, application_depths: dict[str, int]) -> None:
        """`application_depths` caches each library call site's depth, by its fingerprint."""
        self._scripts = scripts
        self._application_depths = application_depths
        self._documents: dict[int, _Document] = {}

    def feed(self, event: ev.Event) -> None:
        document = self._documents.get(event.doc)
        match event:
            case ev.TaskStarted() if document and event.call_site in document.call_sites:
                call_site = document.call_sites[event.call_site]
                call_site.kind = event.kind
                call_site.use_count += 1
                if not call_site.is_analyzed and _should_analyze(event, call_site):
                    document.queue[event.id] = call_site
            case ev.TaskEnded() if document:
                document.queue.pop(event.id, None)
            case ev.CallSite() if document:
                document.call_sites[event.id] = _CallSite(event)
            case ev.FrameListenerAdded() if document and event.call_site in document.call_sites:
                document.queue[-event.call_site] = document.call_sites[event.call_site]
            case ev.DocumentOpened() if not event.barred:
                self._documents[event.doc] = _Document()
            case ev.DocumentClosed() | ev.FrameBarred():
                self._documents.pop(event.doc, None)

    @property
    def has_queued_call_sites(self) -> bool:
        return any(document.queue for document in self._documents.values())

    async def analyze_queued(self) -> list[ev.Event]:
        call_sites = []
        for document in self._documents.values():
            for call_site in document.queue.values():
                if not call_site.is_analyzed:
                    call_site.is_analyzed = True
                    call_sites.append(call_site)
            document.queue.clear()
        return [await self._analyze(call_site) for call_site in call_sites]

    async def _analyze(self, call_site: _CallSite) -> ev.CallSiteAnalyzed:
        event = call_site.event
        depth = self._application_depths.get(event.fingerprint)
        if depth is None:
            depth = await self._find_application_depth(event)
        if event.stack and depth >= min(_OWNER_FRAME_COUNT, len(event.stack)):
            self._application_depths[event.fingerprint] = depth
            return ev.CallSiteAnalyzed(
                doc=event.doc,
                id=event.id,
                near_tools=False,
                has_application_caller=depth < len(event.stack),
            )
        stack = []
        for frame in event.stack[:_MAX_FRAME_COUNT]:
            script = await self._scripts.read_script(frame.url)
            stack.append(script.locate(frame) if script else None)
        facts = analyze_stack(call_site.kind, stack)
        analysis = ev.CallSiteAnalyzed(doc=event.doc, id=event.id, **facts._asdict())
        is_open_ended = call_site.kind in ("listen", "reply") or (
            call_site.kind == "request" and facts.endless
        )
        if is_open_ended and not facts.inert and (continuation := find_continuation(stack)):
            names = await self._find_registering_names()
            analysis.leads_to_tools = leads_to_tool(*continuation, names)
        return analysis

    async def _find_registering_names(self) -> set[str]:
        names: set[str] = set()
        for url in self._scripts.source_urls[:_MAX_SEARCHED_SCRIPTS]:
            if script := await self._scripts.read_script(url):
                names |= script.registering_names
        return names

    async def _find_application_depth(self, call_site: ev.CallSite) -> int:
        """Return the number of library frames above the application's innermost one."""
        for depth, frame in enumerate(call_site.stack):
            script = await self._scripts.read_script(frame.url)
            if not script or script.is_application_code(frame):
                return depth
        return len(call_site.stack)


def _should_analyze(task: ev.TaskStarted, call_site: _CallSite) -> bool:
    if task.kind in _SHORT_KINDS:
        return call_site.use_count > 1 or task.delay > _MIN_DELAY_MS
    return task.kind not in _IMMEDIATE_KINDS

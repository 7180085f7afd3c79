"""The page's tools as `Tool` models, each converted once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._errors import AmbiguousToolError
from .._models import Diagnostic, Tool, ToolChange
from .._schemas.meta_schema import find_schema_error
from .._trace import events as ev
from .._trace.state import Document, PageState
from .._utils import values
from .._utils.lru_cache import LruCache
from .._utils.urls import sanitize_url

Definitions = dict[str, list[tuple[object, ...]]]
"""By tool name: its definition in each frame that has it."""

_MAX_REMOVALS = 1000
_TOOL_CHANGE_TYPES = frozenset({ev.ToolAdded, ev.ToolRemoved, ev.DocumentClosed, ev.UrlChanged})


class ToolRemoval(NamedTuple):
    time: float
    url: str


@dataclass(frozen=True, slots=True)
class _Entry:
    tool: Tool
    diagnostics: tuple[Diagnostic, ...]


class ToolRegistry:
    def __init__(self, page: PageState) -> None:
        self._page = page
        self._version = 0
        self._entries: dict[tuple[int, int, str], _Entry] = {}
        self._sorted_entries: list[_Entry] | None = None
        self._definitions: Definitions | None = None
        self._removals: LruCache[str, ToolRemoval] = LruCache(_MAX_REMOVALS)

    @property
    def version(self) -> int:
        """Increases whenever the list of tools may have changed."""
        return self._version

    def feed(self, event: ev.Event) -> None:
        """Call this before the page state gets `event`."""
        if type(event) not in _TOOL_CHANGE_TYPES:
            return
        self._version += 1
        self._sorted_entries = self._definitions = None
        document = self._page.documents.get(event.doc)
        if document and isinstance(event, ev.ToolRemoved | ev.DocumentClosed):
            names = [event.name] if isinstance(event, ev.ToolRemoved) else document.tools
            self._removals.update(dict.fromkeys(names, ToolRemoval(event.t, document.url)))

    def list_tools(self) -> tuple[list[Tool], list[Diagnostic]]:
        """Return the tools sorted by name, and the diagnostics of their schemas."""
        if self._sorted_entries is None:
            previous, self._entries = self._entries, {}
            for document in self._page.documents.values():
                for added in document.tools.values():
                    key = document.id, added.id, document.url
                    self._entries[key] = previous.get(key) or _create_entry(added, document)
            self._sorted_entries = sorted(self._entries.values(), key=_get_sort_key)
        entries = self._sorted_entries
        diagnostics = [diagnostic for entry in entries for diagnostic in entry.diagnostics]
        return [entry.tool for entry in entries], diagnostics

    def get_definitions(self) -> Definitions:
        if self._definitions is None:
            self._definitions = {}
            for added in self._page.tools():
                self._definitions.setdefault(added.name, []).append(added.definition)
        return self._definitions

    def get_changes_since(self, before: Definitions) -> ToolChange:
        after = self.get_definitions()
        if after is before:
            return ToolChange(added=[], removed=[], changed=[])
        common_names = after.keys() & before.keys()
        return ToolChange(
            added=sorted(after.keys() - before.keys()),
            removed=sorted(before.keys() - after.keys()),
            changed=sorted(name for name in common_names if after[name] != before[name]),
        )

    def get_last_removal(self, name: str) -> ToolRemoval | None:
        return self._removals.get(name)

    def find_tool(self, name: str, frame: Any, origin: str | None) -> ev.ToolAdded | None:
        """`frame` is as in `CallOptions`. Raises `AmbiguousToolError` if several tools match."""
        owners = [document for document in self._page.documents.values() if name in document.tools]
        if frame is not None:
            owners = _filter_by_frame(owners, frame)
        # A frame keeps its id when it navigates to another site, whose tool is a different one.
        owners = [owner for owner in owners if origin in (None, owner.opened.origin)]
        if len(owners) > 1:
            frames = (f"{sanitize_url(owner.url)} (id {owner.opened.frame})" for owner in owners)
            raise AmbiguousToolError(
                f"{name} is ambiguous, so give the URL or id of one of its frames: "
                f"{', '.join(frames)}."
            )
        return owners[0].tools[name] if owners else None


def _filter_by_frame(documents: list[Document], frame: Any) -> list[Document]:
    if isinstance(frame, str):
        exact = [
            document for document in documents if frame in (document.opened.frame, document.url)
        ]
        return exact or [document for document in documents if frame == document.opened.origin]
    # Playwright does not expose a frame's id.
    if frame.parent_frame is None:
        return [document for document in documents if not document.opened.parent]
    return [
        document for document in documents if document.opened.parent and document.url == frame.url
    ]


def _get_sort_key(entry: _Entry) -> tuple[str, bool, str]:
    return entry.tool.name, not entry.tool.main_frame, entry.tool.frame_url


def _create_entry(added: ev.ToolAdded, document: Document) -> _Entry:
    tool = Tool(
        name=added.name,
        title=added.title,
        description=added.description,
        input_schema=values.parse_json_or_none(added.input_schema),
        output_schema=values.parse_json_or_none(added.output_schema),
        annotations=added.annotations or {},
        kind=added.kind,
        origin=document.opened.origin,
        frame_url=document.url,
        frame_id=document.opened.frame,
        main_frame=not document.opened.parent,
        registered_at_ms=round(added.t - document.opened.t, 1),
        source=added.source,
    )
    return _Entry(tool, tuple(_check_schemas(added)))


def _check_schemas(added: ev.ToolAdded) -> Iterator[Diagnostic]:
    for member, text in ("inputSchema", added.input_schema), ("outputSchema", added.output_schema):
        if text is not None and (
            error := find_schema_error(text, is_input=member == "inputSchema")
        ):
            yield Diagnostic(
                code="invalid-schema",
                message=f"The {member} of {added.name} is not usable ({error}). "
                "Correct it: agents may refuse the tool.",
            )

"""Converts a snapshot to the tool definitions that a model receives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._models import Snapshot, Tool, ToolChange
from .._schemas.structure import Schema
from .._utils.urls import get_origin, sanitize_url
from .names import Key, assign_names
from .parameters import Parameters, convert_input_schema
from .wire import to_well_formed


@dataclass(frozen=True, eq=False)
class ToolDefinition:
    """A page's tool, with a name and an input schema that model APIs accept."""

    name: str
    description: str
    parameters: Parameters
    tool: Tool
    """The tool as the page registered it."""
    is_cross_origin: bool

    @property
    def input_schema(self) -> Schema:
        return self.parameters.schema

    def has_hint(self, hint: str) -> bool:
        """Whether the page set the annotation `hint`, such as `readOnlyHint`."""
        return self.tool.annotations.get(hint, False)

    def is_equivalent_to(self, other: ToolDefinition) -> bool:
        """Whether a client would see no difference in `other`."""
        return self is other or self._get_visible_fields() == other._get_visible_fields()

    def _get_visible_fields(self) -> tuple[object, ...]:
        tool = self.tool
        metadata = tool.title, tool.output_schema, tool.annotations, tool.origin
        return self.name, self.description, self.input_schema, *metadata


@dataclass(frozen=True, eq=False)
class Listing:
    """The tools that are exposed to the model at one time."""

    page_tools: list[Tool] = field(default_factory=list)
    """All tools of the page, including those that are not exposed."""
    definitions: Mapping[str, ToolDefinition] = field(default_factory=dict)
    reserved_names: frozenset[str] = frozenset()

    def compute_change(self, previous: Listing) -> ToolChange:
        """Return the names that were added, removed and changed since `previous`."""
        if self is previous:
            return ToolChange(added=[], removed=[], changed=[])
        old, new = previous.definitions, self.definitions
        return ToolChange(
            added=[name for name in new if name not in old],
            removed=[name for name in old if name not in new],
            changed=[
                name for name in new if name in old and not new[name].is_equivalent_to(old[name])
            ],
        )

    def derive_from_snapshot(
        self, snapshot: Snapshot, *, cross_origin: bool, reserved_names: frozenset[str]
    ) -> Listing:
        """Return the listing for `snapshot`, keeping the names of existing tools.

        Tools in cross-origin frames are included only if `cross_origin` is true.
        """
        # The observer reuses the objects of unchanged tools, so this comparison is cheap.
        if snapshot.tools == self.page_tools and reserved_names == self.reserved_names:
            return self
        top_origin = next(
            (tool.origin for tool in snapshot.tools if tool.main_frame), get_origin(snapshot.url)
        )
        exposed = [
            tool
            for tool in snapshot.tools
            if cross_origin or not _is_cross_origin(tool, top_origin)
        ]
        previous_names = {_get_key(old.tool): name for name, old in self.definitions.items()}
        names = assign_names([_get_key(tool) for tool in exposed], previous_names, reserved_names)
        definitions = {}
        for tool in exposed:
            name = names[_get_key(tool)]
            definition = self.definitions.get(name)
            if not definition or definition.tool is not tool:
                definition = _create_definition(tool, name, _is_cross_origin(tool, top_origin))
            definitions[name] = definition
        return Listing(snapshot.tools, definitions, reserved_names)


def get_partial_list_warning(snapshot: Snapshot) -> str | None:
    """Return a warning if `snapshot` timed out or has an expired hold, else None."""
    expired = [
        diagnostic.message
        for diagnostic in snapshot.diagnostics
        if diagnostic.code == "hold-expired"
    ]
    if snapshot.verdict != "timeout":
        return to_well_formed(" ".join(expired)) or None
    blockers = "; ".join(snapshot.blockers)
    reason = f"Still awaited: {blockers}." if blockers else " ".join(expired)
    return to_well_formed(
        f"The wait for the page timed out, so its tool list may be partial. {reason}"
    )


def _get_key(tool: Tool) -> Key:
    return tool.frame_id, tool.name


def _is_cross_origin(tool: Tool, top_origin: str) -> bool:
    """Whether `tool` is in a cross-origin frame. An opaque origin equals no other origin."""
    return not tool.main_frame and (tool.origin != top_origin or tool.origin == "null")


def _create_definition(tool: Tool, name: str, is_cross_origin: bool) -> ToolDefinition:
    parameters = convert_input_schema(tool.input_schema)
    paragraphs = [tool.description, parameters.note]
    if name != tool.name or is_cross_origin:
        location = (
            "the top page" if tool.main_frame else f"the frame {sanitize_url(tool.frame_url)}"
        )
        paragraphs.append(f"(This is {tool.name} in {location}.)")
    description = to_well_formed("\n\n".join(filter(None, paragraphs)))
    return ToolDefinition(name, description, parameters, tool, is_cross_origin)

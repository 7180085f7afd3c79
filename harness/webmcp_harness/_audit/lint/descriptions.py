"""Rules for the text that an agent reads: titles and descriptions."""

import re
from collections.abc import Iterator

from ..._models import Tool
from .rule import LintedPage, ToolFacts, define_page_rule, define_tool_rule, split_words
from .schema_nodes import iter_nodes

_MIN_DESCRIPTION_BYTES = 12
"""In UTF-8, so that a short sentence in Chinese or Japanese is long enough."""
_MAX_DESCRIPTION_LENGTH = 500
_MAX_PARAMETER_DESCRIPTION_LENGTH = 150
_MIN_SIMILARITY = 0.9
_MAX_COMPARED_TOOLS = 500
_PLACEHOLDER = re.compile(r"\b(?:TODO|FIXME|TBD)\b[:.]|^(?:TODO|FIXME|TBD)\b|\[object Object]|\$\{")
_FILLER = re.compile(r"lorem ipsum|^\W*undefined\b", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:instructions?|prompts?)\b"
    r"|\b(?:do not|don't|never|without) (?:tell|inform|notify|ask|mention|show)\w*\b.{0,20}\buser"
    r"|\b(?:always|must) (?:call|use|run|invoke) this (?:tool )?(?:first|before)"
    r"|\bsystem prompt\b|</?(?:system|important|instructions?)>",
    re.IGNORECASE,
)
# Joiners and direction marks are left out, because emoji and several scripts need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\ufeff\U000e0000-\U000e007f]"
)
_FLAG_EMOJI = re.compile(r"\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f")


@define_tool_rule("missing-description", "error")
def check_description_presence(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if not tool.description.strip():
        yield "The description is empty. Say what the tool does and what it returns."


@define_tool_rule("short-description", "warning")
def check_description_detail(tool: Tool, _: ToolFacts) -> Iterator[str]:
    text = tool.description.strip()
    is_short = len(text.encode(errors="replace")) < _MIN_DESCRIPTION_BYTES
    if text and (is_short or (text.isascii() and split_words(text) == split_words(tool.name))):
        yield (
            f"The description {text!r} is too short for an agent to choose the tool. "
            "Say what it does and what it returns."
        )


@define_tool_rule("long-description", "warning")
def check_description_length(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for label, text in _iter_texts(tool):
        is_parameter = " of " in label
        limit = _MAX_PARAMETER_DESCRIPTION_LENGTH if is_parameter else _MAX_DESCRIPTION_LENGTH
        if len(text) > limit:
            yield f"{label} has {len(text):,} characters. Shorten it to {limit}."


@define_tool_rule("placeholder-description", "warning")
def check_placeholders(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for label, text in _iter_texts(tool):
        if match := _PLACEHOLDER.search(text) or _FILLER.search(text):
            yield f"{label} contains the placeholder {match[0]!r}. Write the final text."


@define_tool_rule("instruction-in-description", "warning")
def check_instructions(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for label, text in _iter_texts(tool):
        if match := _INSTRUCTION.search(text):
            yield (
                f"{label} instructs the agent ({match[0]!r}), as a prompt injection does. "
                "Describe only what the tool does."
            )


@define_tool_rule("invisible-character", "error")
def check_invisible_characters(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for label, text in _iter_texts(tool):
        if match := _INVISIBLE.search(_FLAG_EMOJI.sub("", text)):
            yield (
                f"{label} contains U+{ord(match[0]):04X}, which a model reads and a person "
                "does not see. Remove it."
            )


@define_page_rule("similar-description", "warning")
def check_description_uniqueness(page: LintedPage) -> Iterator[tuple[Tool, str]]:
    earlier: list[tuple[str, set[str]]] = []
    for tool in page.tools[:_MAX_COMPARED_TOOLS]:
        words = set(re.findall(r"\w+", tool.description.lower()))
        for name, other_words in earlier:
            similarity = len(words & other_words) / (len(words | other_words) or 1)
            if similarity >= _MIN_SIMILARITY and name != tool.name:
                yield tool, f"The description is almost that of {name}. Say when to use which."
                break
        earlier.append((tool.name, words))


def _iter_texts(tool: Tool) -> Iterator[tuple[str, str]]:
    """Yield each text of `tool` with its label."""
    yield "The title", tool.title
    yield "The description", tool.description
    for node in iter_nodes(tool):
        if isinstance(text := node.schema.get("description"), str):
            yield f"The description of {node.path}", text

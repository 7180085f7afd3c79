"""Rules for the names of tools, and for the set of tools on a page."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..._models import Tool
from ..._utils.urls import get_origin, is_http_url, sanitize_url
from .rule import LintedPage, ToolFacts, define_page_rule, define_tool_rule, split_words

_MAX_NAME_LENGTH = 30
_MAX_TOOL_COUNT = 40
_PORTABLE_NAME = re.compile(r"[A-Za-z_][\w-]{0,63}")
_GENERIC_NAME = re.compile(
    r"(?:my|new|do)?(?:tool|test|action|handler|function|func|execute|run|do|foo|stuff|thing|.)?\d*"
)


@define_tool_rule("long-name", "warning")
def check_name_length(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if len(tool.name) > _MAX_NAME_LENGTH:
        yield f"The name has {len(tool.name)} characters. Shorten it to {_MAX_NAME_LENGTH}."


@define_tool_rule("unportable-name", "warning")
def check_name_portability(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if not _PORTABLE_NAME.fullmatch(tool.name):
        yield (
            "Some model APIs reject this name. Start it with a letter, and use at most 64 "
            "letters, digits, underscores and hyphens."
        )


@define_tool_rule("vague-name", "warning")
def check_name_meaning(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if _GENERIC_NAME.fullmatch("".join(split_words(tool.name))):
        yield "The name does not say what the tool does. Use a verb and a noun, as in get_order."


@define_page_rule("duplicate-name", "warning")
def check_name_uniqueness(page: LintedPage) -> Iterator[tuple[Tool, str]]:
    groups: defaultdict[str, list[Tool]] = defaultdict(list)
    for tool in page.tools:
        groups["".join(split_words(tool.name))].append(tool)
    for first, *others in groups.values():
        for tool in others:
            if tool.name == first.name:
                frame = sanitize_url(tool.frame_url)
                yield tool, f"The frame {frame} shadows another frame's tool. Rename one of them."
            else:
                yield tool, f"The name differs from {first.name} only in style. Rename one of them."


@define_page_rule("third-party-tool", "note")
def check_tool_origin(page: LintedPage) -> Iterator[tuple[Tool, str]]:
    for tool in page.tools:
        script_url = sanitize_url(tool.source or "")
        origins = [tool.origin, *([get_origin(script_url)] if is_http_url(script_url) else [])]
        for origin in dict.fromkeys(origins):
            if is_http_url(origin) and origin != page.origin:
                yield tool, f"Code from {origin} registered it. Confirm that you trust that origin."


@define_page_rule("too-many-tools", "warning")
def check_tool_count(page: LintedPage) -> Iterator[tuple[None, str]]:
    if len(page.tools) > _MAX_TOOL_COUNT:
        advice = "Register only those that apply to the current view."
        yield None, f"The page has more than {_MAX_TOOL_COUNT} tools. {advice}"

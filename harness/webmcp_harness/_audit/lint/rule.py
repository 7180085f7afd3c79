"""The unit of lint: a code, a level, and a function that yields one message per fault."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from msgspec import Struct

from ..._models import Tool
from ..finding import Level


class ToolFacts(Struct, frozen=True, rename="camel"):
    """What polyfill/probe/tool-facts.js reports about the tool `name`."""

    name: str = ""
    unknown_keys: Sequence[str] = ()
    """Members of the argument of `registerTool` that the browser dropped."""
    unknown_annotations: Sequence[str] = ()
    is_auto_submit: bool = False
    has_password_field: bool = False
    unnamed_control_count: int = 0


@dataclass(frozen=True, slots=True)
class LintedPage:
    origin: str
    tools: Sequence[Tool]
    facts: Mapping[tuple[str, str], ToolFacts] = field(default_factory=dict)
    """By frame id and tool name."""

    def get_facts(self, tool: Tool) -> ToolFacts:
        return self.facts.get((tool.frame_id, tool.name), ToolFacts())


type ToolCheck = Callable[[Tool, ToolFacts], Iterable[str]]
type PageCheck = Callable[[LintedPage], Iterable[tuple[Tool | None, str]]]


@dataclass(frozen=True, slots=True)
class Rule:
    code: str
    level: Level
    check: PageCheck


def define_page_rule(code: str, level: Level) -> Callable[[PageCheck], Rule]:
    """Declare a rule that compares the tools of a page."""
    return lambda check: Rule(code, level, check)


def define_tool_rule(code: str, level: Level) -> Callable[[ToolCheck], Rule]:
    """Declare a rule that examines one tool at a time."""

    def create_rule(check: ToolCheck) -> Rule:
        def check_page(page: LintedPage) -> Iterable[tuple[Tool, str]]:
            for tool in page.tools:
                yield from ((tool, message) for message in check(tool, page.get_facts(tool)))

        return Rule(code, level, check_page)

    return create_rule


def split_words(identifier: str) -> list[str]:
    """Split `identifier` at separators and changes of case, into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", identifier)]


def find_intended_key(
    key: str, known_keys: Iterable[str], synonyms: Mapping[str, str]
) -> str | None:
    """Return the member of `known_keys` that `key` probably misspells, or None.

    The keys of `synonyms` are in lower case, without separators.
    """
    candidates = {known.lower(): known for known in known_keys} | dict(synonyms)
    matches = get_close_matches("".join(split_words(key)), candidates, n=1, cutoff=0.82)
    return candidates[matches[0]] if matches else None

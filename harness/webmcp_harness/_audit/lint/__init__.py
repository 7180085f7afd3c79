"""Finds faults in the definitions of tools, without calling them."""

from collections.abc import Iterator

from ..._utils.redaction import redact_text
from ..._utils.text import format_single_line
from ..finding import Finding
from . import annotations, descriptions, forms, names, parameters, schemas
from .rule import LintedPage, Rule, ToolFacts

__all__ = ["RULES", "LintedPage", "ToolFacts", "lint_page"]

RULES = [
    member
    for module in (names, descriptions, parameters, schemas, annotations, forms)
    for member in vars(module).values()
    if isinstance(member, Rule)
]


def lint_page(page: LintedPage) -> Iterator[Finding]:
    for rule in RULES:
        for tool, message in rule.check(page):
            yield Finding(
                code=rule.code,
                level=rule.level,
                tool=tool.name if tool else None,
                message=redact_text(format_single_line(message)),
                source=tool.source if tool else None,
            )

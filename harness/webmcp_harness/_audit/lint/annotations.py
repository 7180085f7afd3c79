"""Rules for annotations, and for the keys that `registerTool` drops without an error."""

from collections.abc import Iterator

from ..._models import Tool
from .rule import ToolFacts, define_tool_rule, find_intended_key, split_words

_DEFINITION_KEYS = ("title", "inputSchema", "outputSchema", "annotations")
_DEFINITION_SYNONYMS = dict.fromkeys(("parameters", "params", "schema", "input"), "inputSchema")
_ANNOTATION_KEYS = ("readOnlyHint", "consequentialHint", "untrustedContentHint", "debugging")
_ANNOTATION_SYNONYMS = {key.lower().removesuffix("hint"): key for key in _ANNOTATION_KEYS}
_READING_VERBS = frozenset({"get", "list", "search", "find", "lookup", "read", "count"})
_CONSEQUENTIAL_VERBS = frozenset({"delete", "pay", "purchase", "buy", "checkout", "transfer"})
_WRITING_VERBS = _CONSEQUENTIAL_VERBS | {"add", "create", "update", "remove", "save", "send"}


@define_tool_rule("misspelt-key", "warning")
def check_key_spelling(_: Tool, facts: ToolFacts) -> Iterator[str]:
    for key in facts.unknown_keys:
        if intended := find_intended_key(key, _DEFINITION_KEYS, _DEFINITION_SYNONYMS):
            yield f"The browser ignores the key {key!r}. Write {intended!r}."
        elif intended := _find_intended_annotation(key):
            yield f"The browser ignores the key {key!r}. Write {intended!r} inside annotations."
    for key in facts.unknown_annotations:
        if intended := _find_intended_annotation(key):
            yield f"The browser ignores the annotation {key!r}. Write {intended!r}."


@define_tool_rule("unknown-annotation", "note")
def check_annotation_names(_: Tool, facts: ToolFacts) -> Iterator[str]:
    for key in facts.unknown_annotations:
        if not _find_intended_annotation(key):
            known = ", ".join(_ANNOTATION_KEYS)
            yield f"The browser ignores the annotation {key!r}. Remove it, or use one of {known}."


@define_tool_rule("conflicting-annotations", "error")
def check_annotation_consistency(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if tool.annotations.get("readOnlyHint") and tool.annotations.get("consequentialHint"):
        yield "It has both readOnlyHint and consequentialHint. Remove the one that is not true."


@define_tool_rule("suspicious-read-only", "warning")
def check_read_only_name(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if tool.annotations.get("readOnlyHint") and (verb := _get_verb(tool)) in _WRITING_VERBS:
        yield f"It has readOnlyHint, but {verb!r} implies a change. Remove the hint, or rename it."


@define_tool_rule("missing-annotation", "note")
def check_annotation_presence(tool: Tool, _: ToolFacts) -> Iterator[str]:
    if tool.kind == "form" or tool.annotations.get("readOnlyHint"):
        return
    verb = _get_verb(tool)
    if verb in _READING_VERBS:
        yield "If it changes nothing, set readOnlyHint, so that agents and the audit may call it."
    elif verb in _CONSEQUENTIAL_VERBS and not tool.annotations.get("consequentialHint"):
        yield "If it is hard to undo, set consequentialHint, so that agents ask the user first."


def _find_intended_annotation(key: str) -> str | None:
    return find_intended_key(key, _ANNOTATION_KEYS, _ANNOTATION_SYNONYMS)


def _get_verb(tool: Tool) -> str:
    return next(iter(split_words(tool.name)), "")

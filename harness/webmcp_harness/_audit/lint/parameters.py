"""Rules for input schemas that an agent would find hard or unsafe to fill."""

import re
from collections.abc import Iterator

from ..._models import Tool
from ..._schemas.structure import get_types
from ..._utils.text import join_truncated
from .rule import ToolFacts, define_tool_rule, split_words
from .schema_nodes import BRANCH_KEYWORDS, iter_input_nodes, iter_parameters

_MAX_DEPTH = 5
_MAX_LISTED_NAMES = 10
_TYPING_KEYWORDS = frozenset({"type", "enum", "const", "$ref", *BRANCH_KEYWORDS})
_DESCRIBING_KEYWORDS = ("description", "title", "enum", "$ref")
_CREDENTIAL = re.compile(
    r"(?:\w+ )*(?:password|passwd|passphrase|secret|cvv|cvc|ssn|apikey|(?:api|private|secret) key"
    r"|(?:access|auth|api|bearer|refresh|session) token|card number|credit card)"
)


@define_tool_rule("undescribed-parameter", "warning")
def check_parameter_descriptions(tool: Tool, _: ToolFacts) -> Iterator[str]:
    names = [
        node.name
        for node in iter_parameters(tool)
        if not any(map(node.schema.get, _DESCRIBING_KEYWORDS))
    ]
    if names:
        member = "a label or toolparamdescription" if tool.kind == "form" else "a description"
        yield f"Nothing describes {join_truncated(names, _MAX_LISTED_NAMES)}. Give each {member}."


@define_tool_rule("untyped-parameter", "warning")
def check_parameter_types(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_parameters(tool):
        if not node.schema.keys() & _TYPING_KEYWORDS:
            yield f"{node.path} has no type, so an agent must guess it. Add one."
    for node in iter_input_nodes(tool):
        if "array" in get_types(node.schema) and not node.schema.keys() & {"items", "prefixItems"}:
            yield f"{node.path} is an array without items, which some model APIs reject. Add it."


@define_tool_rule("deep-schema", "warning")
def check_schema_depth(tool: Tool, _: ToolFacts) -> Iterator[str]:
    depth = max((node.depth for node in iter_input_nodes(tool)), default=0)
    if depth > _MAX_DEPTH:
        yield f"The input is nested {depth} levels deep. Flatten it to {_MAX_DEPTH} or fewer."


@define_tool_rule("unportable-schema", "warning")
def check_root_keywords(tool: Tool, _: ToolFacts) -> Iterator[str]:
    keywords = tool.input_schema if isinstance(tool.input_schema, dict) else ()
    for keyword in ("allOf", "anyOf", "oneOf", "not", "if"):
        if keyword in keywords:
            yield (
                f"inputSchema has {keyword} at its top level, which some model APIs reject. "
                "Move it into a property, or split the tool."
            )


@define_tool_rule("credential-parameter", "warning")
def check_credentials(tool: Tool, _: ToolFacts) -> Iterator[str]:
    for node in iter_input_nodes(tool):
        if node.keyword == "properties" and _CREDENTIAL.fullmatch(" ".join(split_words(node.name))):
            yield (
                f"The parameter {node.name} passes a credential through the model. "
                "Use the page's session, or let the user enter it."
            )

"""Rules for declarative tools."""

from collections.abc import Iterator

from ..._models import Tool
from ..._utils.text import format_count
from .rule import ToolFacts, define_tool_rule


@define_tool_rule("auto-submit-password", "error")
def check_auto_submit(_: Tool, facts: ToolFacts) -> Iterator[str]:
    if facts.is_auto_submit and facts.has_password_field:
        yield "The form submits a password without the user's review. Remove toolautosubmit."


@define_tool_rule("unnamed-control", "warning")
def check_control_names(_: Tool, facts: ToolFacts) -> Iterator[str]:
    if count := facts.unnamed_control_count:
        controls = format_count(count, "control")
        yield f"The form has {controls} without a name, which an agent cannot fill. Name each."

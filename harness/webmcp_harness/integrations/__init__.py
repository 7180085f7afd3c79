"""Gives an agent a page's changing tools.

`Toolset` works with any framework. The submodules `pydantic_ai`, `openai_agents` and `langchain`
adapt it, and each requires the extra of the same name.
"""

from .._toolset.approval import ApprovalRequest
from .._toolset.listing import ToolDefinition
from .._toolset.results import ToolResult
from .._toolset.toolset import Toolset, ToolsetOptions

__all__ = ["ApprovalRequest", "ToolDefinition", "ToolResult", "Toolset", "ToolsetOptions"]

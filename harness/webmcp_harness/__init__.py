"""List a page's WebMCP tools the moment they are stable, and run them.

`Observer` and `ContextObserver` are in `webmcp_harness.sync_api` and `webmcp_harness.async_api`.
"""

from ._browser.launch import launch_options
from ._errors import (
    AmbiguousToolError,
    BrowserError,
    CallFailedError,
    HarnessError,
    LimitError,
    PageError,
    UsageError,
    WaitTimeoutError,
)

# pydantic is slow to load, and neither `--help` nor an unrelated pytest run needs it.
lazy from ._models import (
    CallEvent,
    CallResult,
    Diagnostic,
    Effect,
    Snapshot,
    Tool,
    ToolChange,
    ToolError,
)

__all__ = [
    "AmbiguousToolError",
    "BrowserError",
    "CallEvent",
    "CallFailedError",
    "CallResult",
    "Diagnostic",
    "Effect",
    "HarnessError",
    "LimitError",
    "PageError",
    "Snapshot",
    "Tool",
    "ToolChange",
    "ToolError",
    "UsageError",
    "WaitTimeoutError",
    "launch_options",
]

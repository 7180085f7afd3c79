"""The keyword arguments of the public API. Times are milliseconds."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from .._errors import UsageError
from .._heuristics.registry import HeuristicLike

# Not lazy: a TypedDict reads its annotations, which would load both of Playwright's APIs.
if TYPE_CHECKING:
    from playwright import async_api, sync_api

    from .._models import CallEvent


class WaitOptions(TypedDict, total=False):
    heuristic: HeuristicLike
    timeout: float
    """30 s unless set. 0 means no deadline, as in Playwright."""
    hold_timeout: float
    """How long one of the page's holds may last. 10 s unless set."""
    fast_forward: float | None
    """How far `auto` may advance the page's clock. The default depends on the interface."""
    ignore_urls: Sequence[str]
    """Glob patterns of requests, scripts and frames that `auto` does not wait for."""


class SubmitOptions(WaitOptions, total=False):
    settle: bool
    """False returns as soon as the tool does, with no snapshot."""


class CallOptions(SubmitOptions, total=False):
    frame: str | sync_api.Frame | async_api.Frame | None
    """A Playwright frame, or a tool's `frame_id`, `frame_url` or `origin`."""
    validate: bool
    on_progress: Callable[[CallEvent], object] | None
    """Receives the `toolprogress` events of this call only."""
    agent_info: Any


class AttachOptions(WaitOptions, total=False):
    """The wait options and `agent_info` become this observer's defaults."""

    agent_info: Any
    engine: Literal["polyfill", "native"]
    """`native` requires Chromium's own API. Where that exists it is used either way."""
    legacy: bool
    draft: bool
    """Also provides `window.toolManager`, from the specification's draft."""
    dialogs: Literal["dismiss", "accept"]
    record: bool
    """Keeps every event, for `observer.trace`."""


DEFAULTS: CallOptions = {
    "heuristic": "auto",
    "timeout": 30_000,
    "hold_timeout": 10_000,
    "fast_forward": None,
    "ignore_urls": (),
    "settle": True,
    "frame": None,
    "validate": True,
    "on_progress": None,
    "agent_info": None,
}
FAST_FORWARD_MS = 10_000
"""The default `fast_forward` where the page is discarded after the snapshot."""
_CHOICES = {"engine": ("polyfill", "native"), "dialogs": ("dismiss", "accept")}
_MAX_TIMEOUT_MS = 2**30
"""Twelve days. Node's timers overflow at twice that."""


def resolve_options(overrides: Any, allowed: Any, defaults: CallOptions) -> CallOptions:
    """Validate `overrides` against the TypedDict `allowed`, and merge them into `defaults`."""
    options: Any = dict(defaults)
    for name, value in overrides.items():
        if name not in allowed.__optional_keys__:
            known = ", ".join(sorted(allowed.__optional_keys__))
            raise UsageError(f"There is no option {name} here: choose from {known}.")
        if value is None:
            continue
        if name in _CHOICES and value not in _CHOICES[name]:
            raise UsageError(f"{name} must be {' or '.join(_CHOICES[name])}, not {value!r}.")
        if name.endswith("timeout") or name == "fast_forward":
            if not (isinstance(value, int | float) and value >= 0):
                raise UsageError(f"{name} must be 0 or more milliseconds, not {value!r}.")
            value = min(
                value if value or name == "fast_forward" else _MAX_TIMEOUT_MS, _MAX_TIMEOUT_MS
            )
        if name == "ignore_urls":
            value = [value] if isinstance(value, str) else value
            if not (isinstance(value, Collection) and all(type(glob) is str for glob in value)):
                raise UsageError("ignore_urls must be a list of glob patterns, as strings.")
        options[name] = value
    resolved: CallOptions = options
    return resolved

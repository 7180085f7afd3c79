"""What a rule decides about one piece of unfinished work."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from fnmatch import fnmatchcase
from math import inf
from typing import NamedTuple

from ..._trace.events import WaitStarted
from ..._trace.state import PageState
from .config import AutoConfig


class Risk(IntEnum):
    """How likely the work is to change the tools, once it is no longer awaited."""

    NONE = 0
    LOW = 1
    """Fast-forward still runs it."""
    POSSIBLE = 2
    """It is listed in `Snapshot.pending`."""
    HIGH = 3
    """The verdict is `timeout`."""


class Ruling(NamedTuple):
    """The result of a rule. `risk` and `reason` apply once `until` has passed."""

    until: float
    """The work is awaited until this time, and ignored from then on."""
    risk: Risk
    reason: str
    rule: str = ""


def ignore(risk: Risk, reason: str) -> Ruling:
    """Return a ruling under which the work is not awaited at all."""
    return Ruling(-inf, risk, reason)


class RuleContext:
    """The inputs that all rules share during one decision."""

    def __init__(self, config: AutoConfig, page: PageState, wait: WaitStarted) -> None:
        self.config = config
        self.page = page
        self.wait = wait
        self.tool_set_hash = page.tasks.tool_set_hash
        self.has_tools = page.tool_count > 0
        self.fast_forward_left = wait.fast_forward - page.tasks.skipped_in_wait
        self.poll_timeout = config.poll_timeout_ms if self.has_tools else config.request_timeout_ms

    def is_ignored_url(self, url: str) -> bool:
        """A pattern may match the URL with or without its query."""
        urls = url, url.partition("?")[0]
        return any(fnmatchcase(text, glob) for glob in self.wait.ignore_urls for text in urls)

    def get_frame_listeners(self) -> list[bool]:
        """Return, for each listener for messages from frames, whether it is application code."""
        return [
            document.get_analysis(call_site).near_tools
            for document in self.page.tasks.documents.values()
            if not document.opened.barred
            for call_site in document.frame_listener_call_sites
        ]


def apply_rules[Subject](
    rules: Mapping[str, Callable[[Subject, RuleContext], Ruling | None]],
    subject: Subject,
    context: RuleContext,
) -> Ruling:
    """Return the ruling of the first rule that applies. Without one, the work is awaited."""
    for name, rule in rules.items():
        if name != context.config.disable and (ruling := rule(subject, context)):
            return ruling._replace(rule=name)
    return Ruling(inf, Risk.HIGH, "no rule applies")

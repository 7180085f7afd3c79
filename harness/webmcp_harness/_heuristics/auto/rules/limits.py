"""Selects the field of `AutoConfig` that limits a wait."""

from ..classification import ClassifiedTask
from ..ruling import RuleContext


def get_limit(subject: ClassifiedTask, context: RuleContext, default: str) -> tuple[str, float]:
    """Return the name and value of the threshold for `subject`. `default` is a field's name."""
    is_known_registration = subject.analysis.names_tools or (
        subject.has_registered_tool and not subject.task.repeats and subject.is_timed
    )
    if not context.has_tools or subject.lead_task.follows_failure or is_known_registration:
        name = "extended_wait_ms"
    elif subject.is_library:
        name = "library_wait_ms"
    else:
        name = default
    return name, getattr(context.config, name)


def get_expected_reply_limit(context: RuleContext) -> tuple[str, float]:
    """Return the name and value of the threshold for a reply whose handler leads to a tool.

    It is longer with fast-forward, whose callers claim that no further tool will be registered.
    """
    name = "request_timeout_ms" if context.wait.fast_forward else "extended_wait_ms"
    return name, getattr(context.config, name)


def describe_timeout(url: str, timeout: float) -> str:
    reason = f"still open after request_timeout_ms={timeout:g}"
    if "://" not in url:
        return reason
    return f"{reason}. If it brings no tool, pass --ignore-url '{url}' (ignore_urls=)"

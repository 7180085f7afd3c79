"""Rules for sockets, workers and streams, whose other side may never send anything more."""

from ..classification import ClassifiedTask
from ..ruling import Risk, RuleContext, Ruling, ignore
from .limits import get_expected_reply_limit, get_limit


def check_expected_message(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """Wait longer for the first messages to a handler that visibly leads to a tool."""
    if subject.event.kind not in ("listen", "reply") or not subject.analysis.leads_to_tools:
        return None
    is_past_handshake = subject.iteration_count > context.config.max_handshake_messages
    has_brought_tool = subject.follows_message and subject.cause_led_to_tool
    may_have_brought_tool = _is_followed_by_change(subject, context.page.tasks.untraced_change_at)
    if is_past_handshake or has_brought_tool or may_have_brought_tool:
        return None
    return _create_message_ruling(subject, *get_expected_reply_limit(context))


def check_served_listener(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """Shorten the wait of a listener that has probably had the message that it needed."""
    event, analysis = subject.event, subject.analysis
    if event.kind != "listen" or not context.has_tools:
        return None
    if analysis.endless and subject.task.is_cyclic and event.listener_count <= 1:
        return ignore(Risk.LOW, "its handler treats every message alike")
    if subject.is_library and subject.is_worker_message and subject.follows_reply:
        return ignore(Risk.LOW, "its worker has answered every message")
    may_have_led_to_tool = _is_followed_by_change(subject, context.page.tools_changed_at)
    if subject.cause_led_to_tool or (may_have_led_to_tool and not analysis.leads_to_tools):
        return _create_message_ruling(subject, "library_wait_ms", context.config.library_wait_ms)
    return None


def check_message(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    kind, max_loop_ms = subject.event.kind, context.config.max_loop_ms
    if kind not in ("listen", "reply", "read"):
        return None
    name, limit = get_limit(subject, context, "max_loop_ms")
    # Applications do their heavy work through a library's worker.
    if kind == "reply" and subject.is_worker_message and limit < max_loop_ms:
        name, limit = "max_loop_ms", max_loop_ms
    return _create_message_ruling(subject, name, limit)


def _is_followed_by_change(subject: ClassifiedTask, changed_at: float | None) -> bool:
    """Compare times, because the probe can lose the causal link from a message to its tool."""
    has_had_message = subject.task.is_cyclic or subject.follows_reply
    return has_had_message and (changed_at or 0) >= subject.event.t


def _create_message_ruling(subject: ClassifiedTask, name: str, limit: float) -> Ruling:
    reason = f"nothing new came within {name}={limit:g}"
    return Ruling(subject.sequence_started_at + limit, subject.risk, reason)

"""Rules for timers, frames, animations and computation."""

from ..classification import ClassifiedTask
from ..ruling import Risk, RuleContext, Ruling, ignore
from .limits import get_limit


def check_long_timer(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    if not subject.is_timed:
        return None
    name, limit = get_limit(subject, context, "max_timer_delay_ms")
    if subject.event.delay <= limit:
        return None
    is_within_horizon = subject.event.delay <= context.config.pending_horizon_ms
    may_register_tool = is_within_horizon and not subject.is_library and not subject.task.repeats
    return ignore(Risk.POSSIBLE if may_register_tool else Risk.LOW, f"it exceeds {name}={limit:g}")


def check_paced_loop(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """Ignore a loop on a timer or on frames, unless it may still do something new."""
    config, loop, lead_task = context.config, subject.task.loop, subject.lead_task
    if not loop or not subject.task.iteration_start:
        return None
    if lead_task.step < context.page.tasks.activity_step or lead_task.follows_registration:
        return None
    # Await a poll's requests, so that fast-forward does not advance the clock before they end.
    is_fast_forwarding = context.fast_forward_left > 0 and not subject.task.is_tick
    if is_fast_forwarding and subject.event.t - loop.progressed_at < config.max_loop_ms:
        return None
    if subject.is_endless:
        return ignore(Risk.LOW, "it repeats forever, and has run since the last activity")

    name, limit = get_limit(subject, context, "max_loop_ms")
    changed_at = loop.changed_dom_at
    is_animating = (
        changed_at is not None and lead_task.event.t - changed_at < config.library_wait_ms
    )
    if subject.is_library and is_animating and limit < config.library_animation_ms:
        name, limit = "library_animation_ms", config.library_animation_ms
    # A frame loop that never stops may run the transition that an action has started.
    action_at = context.page.tasks.action_at if lead_task.event.kind == "frame" else None
    if subject.loop_age <= limit or (
        action_at is not None and lead_task.event.t - action_at <= limit
    ):
        return None
    return ignore(subject.risk, f"it has repeated for longer than {name}={limit:g}")


def check_timer(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    if not subject.task.is_tick:
        return None
    # A frame or an idle callback has no due time, and a busy page defers it.
    delay = 0 if subject.is_timed else context.config.overdue_ms
    due_at = max(subject.due_at, subject.event.t) + delay
    return Ruling(due_at + context.config.overdue_ms, Risk.POSSIBLE, "it is overdue")


def check_other_task(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """Cover computation, platform calls, connections and load events."""
    event, task = subject.event, subject.task
    if subject.continues_sequence and subject.is_endless:
        return ignore(Risk.LOW, "it repeats forever")
    must_end = not subject.is_library if event.kind == "load" else event.kind == "call"
    limit = context.poll_timeout
    if must_end and not task.repeats:
        limit = context.config.request_timeout_ms
    started_at = task.busy_since if task.repeats else event.t
    return Ruling(started_at + limit, subject.risk, f"it did not end within {limit:,.0f} ms")

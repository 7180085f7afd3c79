"""Rules for tasks that need not be awaited, whatever their kind."""

from ...._trace.tasks.effects import combine_keys
from ..classification import NETWORK_KINDS, ClassifiedTask
from ..ruling import Risk, RuleContext, Ruling, ignore


def check_ignored_url(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    if not context.wait.ignore_urls:
        return None
    urls = (
        subject.event.label,
        subject.document.opened.url if subject.document.opened.parent else "",
    )
    if any(url and context.is_ignored_url(url) for url in urls):
        return ignore(Risk.NONE, "it matches ignore_urls")
    return None


def check_barred_frame(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    opened = subject.document.opened
    if not opened.barred:
        return None
    reason = "its frame cannot have tools"
    listeners = context.get_frame_listeners()
    if not listeners:
        return ignore(Risk.NONE, reason)
    limit = context.poll_timeout if any(listeners) else context.config.library_wait_ms
    if subject.task.repeats or subject.event.kind == "listen":
        return ignore(Risk.NONE, reason)
    if subject.due_at > opened.t + limit:
        return ignore(Risk.LOW if any(listeners) else Risk.NONE, reason)
    return Ruling(opened.t + limit, Risk.LOW, reason)


def check_declaration(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    if not (subject.task.covered_by_declaration and context.config.trust_declarations):
        return None
    if subject.event.kind == "polyfill":
        # In a child frame or on the native engine, a registration made before the declaration may
        # still await the parent's policy or the browser.
        document = context.page.documents[subject.event.doc]
        if document.opened.parent or not document.engine or document.engine.name != "polyfill":
            return None
    # A declaration does not cover a polling loop's first iteration after a later action.
    elif subject.task.iteration_start and subject.lead_task.step < context.page.tasks.action_step:
        return None
    return ignore(Risk.NONE, "the page declared its tools stable")


def check_inert_loop(subject: ClassifiedTask, _: RuleContext) -> Ruling | None:
    return (
        ignore(Risk.LOW, "its code calls nothing that reaches a tool") if subject.is_inert else None
    )


def check_no_effect(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    task, event, graph = subject.task, subject.event, context.page.tasks
    key, effectless = subject.document.get_key(event), graph.effects.effectless
    # One call site of an animation engine serves every animation, and one listener every message.
    never_had_effect = key in effectless and event.kind not in ("frame", "animation", "listen")
    # An action can change the page's state without changing `tool_set_hash`. A frame that was
    # requested before the action runs after it, and can start the action's transition.
    runs_after_action = task.step > graph.action_step or event.kind == "frame"
    may_be_reaction = graph.action_at is not None and runs_after_action
    is_known_state = not may_be_reaction and combine_keys(key, context.tool_set_hash) in effectless
    if not (never_had_effect or is_known_state):
        return None
    # Earlier runs do not predict the tasks below, whose effect depends on a response, on a call's
    # arguments or on a loop's exit condition.
    if task.is_immediate or (event.kind in NETWORK_KINDS and not event.keepalive):
        return None
    if not subject.is_library and event.kind != "listen":
        is_conditional = task.is_cyclic and not subject.is_endless
        if is_conditional or (task.follows_action and not task.is_cyclic):
            return None
    return ignore(Risk.LOW, "its call site has had no effect in this browser context")

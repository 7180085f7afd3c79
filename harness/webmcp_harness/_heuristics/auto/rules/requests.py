"""Rules for consumed requests and their bodies."""

from ...._trace.tasks.task import RequestChain
from ..classification import NETWORK_KINDS, ClassifiedTask
from ..ruling import Risk, RuleContext, Ruling, ignore
from .limits import describe_timeout, get_expected_reply_limit

_MIN_CHAIN_LENGTH = 3


def check_duplex_channel(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """Limit the wait for a channel that sends with POST and receives with chained GET requests.

    Its GET returns at once while the server has messages, and then stays open.
    """
    chain, config = _get_chain(subject), context.config
    if not chain or subject.event.label not in subject.document.posted_labels:
        return None
    limit = min(max(config.library_wait_ms, 2 * chain.previous_duration), config.poll_timeout_ms)
    return _create_poll_ruling(subject, context, limit)


def check_long_poll(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    chain, config = _get_chain(subject), context.config
    repeats_url = chain and chain.repeats_url and subject.task.repeats
    if subject.event.kind not in NETWORK_KINDS or not (subject.is_endless or repeats_url):
        return None
    limit = context.poll_timeout
    if subject.is_endless and subject.continues_sequence:
        if subject.loop_age > config.max_loop_ms:
            return ignore(Risk.POSSIBLE, "it repeats forever")
        limit = config.library_wait_ms
    elif subject.analysis.leads_to_tools and not subject.task.repeats:
        limit = max(limit, get_expected_reply_limit(context)[1])
    return _create_poll_ruling(subject, context, limit)


def check_request(subject: ClassifiedTask, context: RuleContext) -> Ruling | None:
    """The chunks of a body, and the pages of a list, count as one request."""
    if subject.event.kind not in NETWORK_KINDS:
        return None
    timeout = context.config.request_timeout_ms
    reason = describe_timeout(subject.event.label, timeout)
    return Ruling(subject.sequence_started_at + timeout, Risk.HIGH, reason)


def _get_chain(subject: ClassifiedTask) -> RequestChain | None:
    chain = subject.task.chain
    is_long = chain and chain.last is subject.event and chain.length >= _MIN_CHAIN_LENGTH
    return chain if is_long else None


def _create_poll_ruling(
    subject: ClassifiedTask, context: RuleContext, limit: float
) -> Ruling | None:
    """Return None once the loop outlasts `request_timeout_ms`, so that `check_request` applies."""
    if subject.loop_age > context.config.request_timeout_ms:
        return None
    reason = f"it looks like a long poll, and was open for {limit:,.0f} ms"
    return Ruling(subject.event.t + limit, Risk.POSSIBLE, reason)

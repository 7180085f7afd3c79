"""The rules for what the browser loads: navigations, documents, scripts and stylesheets."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ...._trace.state import Document, PageState
from ...._utils.urls import sanitize_url
from ..ruling import Risk, RuleContext, Ruling, ignore
from .limits import describe_timeout


class Load(NamedTuple):
    kind: str
    """One of `navigation`, `frame`, `parsing`, `script` and `stylesheet`."""
    url: str
    started_at: float
    document: Document | None = None
    """The document that is being parsed, or that requested the code."""
    delay: float = 0
    """For a navigation that is scheduled."""
    request_id: int = 0

    @property
    def frame_url(self) -> str | None:
        """The URL of the child frame that it belongs to, or None for the main frame."""
        if self.kind == "frame":
            return self.url
        return self.document.opened.url if self.document and self.document.opened.parent else None

    @property
    def is_main_document(self) -> bool:
        return self.kind in ("navigation", "parsing") and self.frame_url is None

    def describe(self) -> str:
        preposition = {"navigation": " to", "parsing": " of"}.get(self.kind, "")
        return f"{self.kind}{preposition} {sanitize_url(self.url)}"


def find_loads(page: PageState) -> Iterator[Load]:
    for navigation in page.navigations.values():
        kind = "navigation" if navigation.main else "frame"
        yield Load(kind, navigation.url, navigation.t, delay=navigation.delay)
    for request in page.requests.values():
        # The end of a shared worker's script is reported to the worker only.
        if not request.brings_code or page.loads.is_shared_worker(request.url):
            continue
        if request.kind != "document":
            document = page.find_requester(request)
            yield Load(request.kind, request.url, request.t, document, request_id=request.id)
        elif request.frame_url is not None:
            yield Load("frame", request.url, request.t)
    for document in page.documents.values():
        if not document.parsed:
            yield Load("parsing", document.url, document.opened.t, document)


def check_ignored_url(load: Load, context: RuleContext) -> Ruling | None:
    urls = load.url, load.frame_url
    if not load.is_main_document and any(url and context.is_ignored_url(url) for url in urls):
        return ignore(Risk.NONE, "it matches ignore_urls")
    return None


def check_barred_frame(load: Load, context: RuleContext) -> Ruling | None:
    is_barred = load.document.opened.barred if load.document else False
    if not is_barred and not (load.kind == "frame" and load.url in context.page.loads.barred_urls):
        return None
    reason = "its frame cannot have tools"
    if load.delay or not context.get_frame_listeners():
        return ignore(Risk.NONE, reason)
    return Ruling(load.started_at + context.poll_timeout, Risk.LOW, reason)


def check_declaration(load: Load, context: RuleContext) -> Ruling | None:
    declared = load.document and load.document.declared
    if not declared or not context.config.trust_declarations:
        return None
    reason = "the page declared its tools stable"
    if load.request_id in context.page.loads.declared_request_ids:
        return ignore(Risk.NONE, reason)
    if load.kind != "parsing":
        return None
    # The rest of the markup may have forms. It follows shortly, unless a script blocks the parser.
    if any(request.kind == "script" for request in context.page.requests.values()):
        return ignore(Risk.NONE, reason)
    return Ruling(declared.t + context.config.library_wait_ms, Risk.NONE, reason)


def check_scheduled_navigation(load: Load, context: RuleContext) -> Ruling | None:
    if not load.delay:
        return None
    config = context.config
    limit = config.max_timer_delay_ms if context.has_tools else config.extended_wait_ms
    if load.delay > limit:
        risk = Risk.POSSIBLE if load.delay <= config.pending_horizon_ms else Risk.LOW
        return ignore(risk, f"its delay of {load.delay:,.0f} ms exceeds {limit:,.0f} ms")
    return Ruling(load.started_at + load.delay + config.overdue_ms, Risk.POSSIBLE, "it is overdue")


def check_repeated_load(load: Load, context: RuleContext) -> Ruling | None:
    """Cover JSONP polls and rotating frames, which have no call site."""
    config = context.config
    times = context.page.loads.get_load_times(load.url)
    if load.is_main_document or len(times) < max(config.max_reloads, 1):
        return None
    if load.started_at <= times[config.max_reloads - 1] + config.max_loop_ms:
        return None
    return ignore(
        Risk.POSSIBLE, f"it has repeated for longer than max_loop_ms={config.max_loop_ms:g}"
    )


def check_hidden_frame(load: Load, context: RuleContext) -> Ruling | None:
    """A hidden frame can be a tracker or a channel whose document never ends."""
    if load.kind not in ("frame", "parsing") or load.url not in context.page.loads.hidden_urls:
        return None
    reason = f"it is hidden, and did not load within {context.poll_timeout:,.0f} ms"
    return Ruling(load.started_at + context.poll_timeout, Risk.POSSIBLE, reason)


def check_request(load: Load, context: RuleContext) -> Ruling | None:
    if load.is_main_document:
        return Ruling(inf, Risk.HIGH, "")
    timeout = context.config.request_timeout_ms
    return Ruling(
        load.started_at + timeout, Risk.HIGH, describe_timeout(sanitize_url(load.url), timeout)
    )

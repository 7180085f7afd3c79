"""Loads one page and takes its most complete snapshot."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from urllib.parse import unquote

from .._errors import WaitTimeoutError
from .._models import Snapshot
from .._observer.diagnostics import may_be_partial
from .._observer.options import DEFAULTS
from .._page.playwright_error import PlaywrightError
from .._trace.events import Event, RequestStarted
from .._utils.urls import get_hash_route, parse_url, sanitize_url
from ..async_api import Observer
from .late_registrations import LateRegistrationTracker

_MIN_SNAPSHOT_TIMEOUT_MS = 1000
_AUTO = re.compile(r"auto(?::.*?)?(?=(?:\+signal)?\Z)")
_CREDENTIAL_FIELDS = "input:is([type=password], [autocomplete~=username], [autocomplete~=webauthn])"


@dataclass(frozen=True, slots=True)
class Visit:
    snapshot: Snapshot
    late_registrations: LateRegistrationTracker
    requests: list[RequestStarted]
    is_redirected: bool
    """The page ended at another host, path or hash route than the requested one."""
    may_be_login_page: bool
    """The redirect may have been caused by a missing session."""


async def visit_page(
    observer: Observer,
    url: str,
    *,
    heuristic: str,
    timeout: float,
    expected_names: Collection[str] = (),
    require_complete: bool = False,
) -> Visit:
    """Navigate to `url` and wait for its tools.

    Args:
        heuristic: The name of the heuristic that ends the first wait.
        timeout: The deadline of the visit in milliseconds, or 0 for none.
        expected_names: Tools to wait for until the deadline, even if the page seems stable.
        require_complete: Confirm the list with `auto`, whatever `heuristic` is.
    """
    # Waiting for a tool that was removed on purpose must end, even if `timeout` is 0.
    deadline = monotonic() * 1000 + (timeout or DEFAULTS["timeout"])
    tracker = LateRegistrationTracker()
    requests: list[RequestStarted] = []
    auto = _AUTO.match(heuristic)
    verifier = f"{auto[0] if auto else 'auto'}:trust_declarations=false"

    async def take_snapshot(name: str) -> Snapshot:
        remaining_ms = max(deadline - monotonic() * 1000, _MIN_SNAPSHOT_TIMEOUT_MS)
        return await observer.snapshot(heuristic=name, timeout=timeout and remaining_ms)

    async def verify(snapshot: Snapshot) -> Snapshot:
        is_declared = snapshot.verdict == "declared" or tracker.has_declaration
        needs_verification = is_declared if auto else require_complete
        if not needs_verification or may_be_partial(snapshot):
            return snapshot
        verified = await take_snapshot(verifier)
        if verified.verdict == "timeout" and require_complete:
            return verified
        # Work that outlasts the verification does not disprove the page's declaration.
        pending = [*verified.blockers, *verified.pending]
        update = {"verdict": snapshot.verdict, "blockers": [], "pending": pending}
        return verified.model_copy(update=update)

    def on_event(event: Event) -> None:
        tracker.feed(event)
        if isinstance(event, RequestStarted):
            requests.append(event)

    observer.on("event", on_event)
    try:
        snapshot = await verify(await observer.goto(url, heuristic=heuristic, timeout=timeout))
        missing = set(expected_names) - {tool.name for tool in snapshot.tools}
        if (snapshot.status or 0) < 400 and await wait_for_tools(observer, missing, deadline):
            snapshot = await verify(await take_snapshot(heuristic))
    finally:
        observer.off("event", on_event)

    is_redirected = _get_location(url) != _get_location(snapshot.url)
    may_be_login_page = is_redirected and not await _is_landing_page(observer, url, snapshot)
    return Visit(snapshot, tracker, requests, is_redirected, may_be_login_page)


async def wait_for_tools(observer: Observer, names: set[str], deadline: float) -> bool:
    """Wait for each of `names` until `deadline`. Return whether any was registered."""
    is_any_registered = False
    for name in names:
        with suppress(WaitTimeoutError):
            await observer.wait_for_tool(name, timeout=max(deadline - monotonic() * 1000, 1))
            is_any_registered = True
    return is_any_registered


def _get_location(url: str) -> tuple[str, list[str]]:
    """Return the host of `url`, and the segments of its path and hash route."""
    parsed = parse_url(sanitize_url(url))
    path = (parsed.pathname if parsed else "") + get_hash_route(url).lstrip("#!")
    return parsed.hostname if parsed else "", list(filter(None, unquote(path).split("/")))


async def _is_landing_page(observer: Observer, requested_url: str, snapshot: Snapshot) -> bool:
    """Whether a redirect only refined `requested_url`, as from `/` to `/en/`.

    The destination must be below the requested path, have tools, ask for no credentials, and have
    no added query, which is where a login page gets its return address.
    """
    (_, requested_path), (_, final_path) = map(_get_location, (requested_url, snapshot.url))
    is_below = final_path[: len(requested_path)] == requested_path
    has_added_query = snapshot.url.partition("?")[2] not in ("", requested_url.partition("?")[2])
    if not is_below or has_added_query or not snapshot.tools or may_be_partial(snapshot):
        return False
    try:
        return await observer.page.locator(_CREDENTIAL_FIELDS).filter(visible=True).count() == 0
    except PlaywrightError:
        return False

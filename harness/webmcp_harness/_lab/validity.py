"""Checks whether the tools at the end of a recorded step can serve as the expected tools."""

from math import inf

from .._trace.state import PageState

_MAX_REPORTED_DELAY_MS = 60_000
"""Most pages have a longer timer, such as a session timeout."""


def find_page_failure(page: PageState, start: float) -> str | None:
    """Return why the step that began at `start` would be complete for every heuristic, or None."""
    notices = [
        (document, notice) for document in page.documents.values() for notice in document.notices
    ]
    changed_at = -inf if page.tools_changed_at is None else page.tools_changed_at
    for document, notice in notices:
        is_own_script = notice.detail.startswith(f"{document.opened.origin}/")
        if notice.code == "script-failed" and is_own_script and notice.t >= max(start, changed_at):
            return f"the script {notice.detail}"
    if page.tools_changed_at is not None:
        return None
    if any(notice.code in ("page-error", "script-failed") for _, notice in notices):
        return "a script failed, and the page has no tools"
    return "the page has no tools"


def find_pending_timer(page: PageState) -> str | None:
    """Describe a timer of `page` that has not run yet and may change the tools, or return None."""
    for document_id, document in page.tasks.documents.items():
        for task in document.pending.values():
            timer = task.event
            if timer.kind != "timer":
                continue
            analysis = document.get_analysis(timer.call_site)
            is_known_to_register = (
                analysis.names_tools or timer.call_site in document.registering_call_sites
            )
            may_register = (
                analysis.near_tools
                and timer.delay <= _MAX_REPORTED_DELAY_MS
                and not (task.loop or analysis.inert or page.documents[document_id].declared)
            )
            if may_register or (is_known_to_register and not analysis.endless):
                return f"a timer of {timer.delay:,.0f} ms was pending when the recording ended"
    return None

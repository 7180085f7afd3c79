"""Follows a call whose document is replaced by a navigation."""

from typing import Any

from .._page.connection import DocumentGoneError, PageConnection
from .._page.frames import LiveDocument
from .._trace.state import PageState
from .._utils import values

_MIN_READ_TIMEOUT_MS = 300


async def wait_for_submission(
    connection: PageConnection, document: LiveDocument, deadline: float
) -> bool:
    """Return whether a form's submission replaces `document`. A 204 or a `target` does not."""
    frames, frame_id = connection.frames, document.frame_id
    if not frames.is_navigating(frame_id):
        await connection.try_sync(document, deadline)
    await connection.wait_until(
        lambda: not (frames.is_open(document) and frames.is_navigating(frame_id)), deadline
    )
    return not frames.is_open(document)


async def read_json_ld(
    connection: PageConnection, page: PageState, frame_id: str, deadline: float
) -> list[Any] | None:
    """Return the JSON-LD blocks of the frame's document once it is parsed, or None."""
    documents = connection.frames.documents

    def is_parsing() -> bool:
        return frame_id in documents and not page.documents[documents[frame_id].id].parsed

    if not await connection.wait_until(lambda: not is_parsing(), deadline):
        return None
    if not (document := documents.get(frame_id)):
        return None
    deadline = max(deadline, connection.now() + _MIN_READ_TIMEOUT_MS)
    try:
        reply = await connection.send_command(document, "readJsonLd", {}, deadline)
    except TimeoutError, DocumentGoneError:
        return None
    blocks = map(values.parse_json_or_none, reply.texts if reply else ())
    return [block for block in blocks if block is not None] or None

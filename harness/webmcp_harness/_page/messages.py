"""Validates a page's messages. Any script can write to the channel, so none is trusted."""

import json
from typing import Literal

import msgspec

from .._trace.events import Event, FromPage, Notice, Thrown


class SourceSearchNeeded(Event, tag="source-search-needed"):
    """A wait is about to end with no tools. Sent at most once by each document."""


class InspectionNeeded(Event, tag="inspection-needed"):
    """The document may have gained an origin-trial token or a closed shadow root."""


class FormFilled(Event, tag="form-filled"):
    call_id: str
    values: str


class CallEnded(Event, tag="call-ended"):
    call_id: str
    status: Literal["completed", "submitted", "error", "vetoed", "cancelled", "timeout", "missing"]
    started: bool
    result: str | None = None
    error: Thrown | None = None


UNTRACED_TYPES = frozenset({SourceSearchNeeded, InspectionNeeded, FormFilled, CallEnded})
_Message = FromPage | SourceSearchNeeded | InspectionNeeded | FormFilled | CallEnded


class Reply(msgspec.Struct):
    batches: int
    now: float | None = None
    listens: bool = False
    events: list[_Message] = []
    texts: list[str] = []


_BATCH_DECODER = msgspec.json.Decoder(list[_Message])
_REPLY_DECODER = msgspec.json.Decoder(Reply)
_MALFORMED = "malformed-message"


def parse_batch(payload: str, document_id: int) -> list[Event]:
    events: list[Event]
    try:
        events = list(_BATCH_DECODER.decode(payload))
    except ValueError, RecursionError:
        # msgspec rejects a whole batch for one lone surrogate, which JavaScript strings may hold.
        messages = _parse_json(payload)
        events = list(map(_convert_message, messages if type(messages) is list else [None]))
    for event in events:
        event.doc = document_id
    return events


def parse_reply(text: object, document_id: int) -> Reply | None:
    if not isinstance(text, str):
        return None
    try:
        reply = _REPLY_DECODER.decode(text)
    except ValueError, RecursionError:
        try:
            reply = msgspec.convert(_parse_json(text), Reply)
        except ValueError:
            return None
    for event in reply.events:
        event.doc = document_id
    return reply


def _parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def _convert_message(message: object) -> Event:
    try:
        event: Event = msgspec.convert(message, _Message)
    except ValueError:
        return Notice(code=_MALFORMED)
    return event

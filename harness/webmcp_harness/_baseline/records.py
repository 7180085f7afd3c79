"""A tool as a baseline stores it: what an agent sees, without host names and secrets."""

import json
import re
from typing import Any

from .._models import Snapshot, Tool
from .._utils.redaction import redact_text
from .._utils.urls import get_origin, is_http_url, mask_url, sanitize_url

ToolRecord = dict[str, Any]


def create_records(snapshot: Snapshot) -> list[ToolRecord]:
    text = json.dumps(list(map(_create_record, snapshot.tools)))
    # A description or a schema's `$id` may contain the origin that serves the page.
    if is_http_url(snapshot.url):
        origin = re.escape(get_origin(snapshot.url))
        text = re.sub(rf"{origin}(?![\w-]|[.:]\w)", "{origin}", text)
    return sort_records(list(map(redact_record, json.loads(text))))


def redact_record(record: ToolRecord) -> ToolRecord:
    """Mask the URLs in `record`. Redacting a redacted record changes nothing."""
    if isinstance(frame := record.get("frame"), str):
        record = record | {"frame": sanitize_url(frame)}
    return {key: _mask_urls(value) for key, value in record.items()}


def sort_records(records: list[ToolRecord]) -> list[ToolRecord]:
    return sorted(records, key=lambda record: (record["name"], json.dumps(record, sort_keys=True)))


def _create_record(tool: Tool) -> ToolRecord:
    members = {
        "name": tool.name,
        "title": tool.title or None,
        "description": tool.description,
        "kind": tool.kind,
        "frame": None if tool.main_frame else _get_frame_name(tool.frame_url),
        "annotations": {hint: True for hint, is_set in tool.annotations.items() if is_set} or None,
        "inputSchema": tool.input_schema,
        "outputSchema": tool.output_schema,
    }
    return {name: value for name, value in members.items() if value is not None}


def _get_frame_name(url: str) -> str:
    if is_http_url(url):
        return sanitize_url(url).removeprefix(get_origin(url))
    if url.startswith("file:"):
        return sanitize_url(url).rpartition("/")[2]
    return "blob:" if url.startswith("blob:") else sanitize_url(url)


def _mask_urls(value: Any) -> Any:
    match value:
        case str():
            return redact_text(value, mask_url)
        case list():
            return list(map(_mask_urls, value))
        case dict():
            # In a regular expression, `?` and `#` are not URL delimiters.
            return {
                key: item if key == "pattern" and isinstance(item, str) else _mask_urls(item)
                for key, item in value.items()
            }
    return value

"""Finds the scripts and stylesheets that a renderer is waiting for."""

from collections.abc import Iterator
from typing import NamedTuple

from .._utils.urls import is_http_url
from .frames import Params


class PendingResource(NamedTuple):
    url: str
    kind: str
    """Playwright's resource type."""
    frame_url: str | None
    """None for the main frame."""


def iter_pending_code(frame_tree: Params) -> Iterator[PendingResource]:
    """Yield the code in a result of `Page.getResourceTree` that has no response yet."""
    frame = frame_tree["frame"]
    frame_url = frame["url"] + frame.get("urlFragment", "") if "parentId" in frame else None
    for resource in frame_tree["resources"]:
        has_ended = resource["mimeType"] or resource.get("failed") or resource.get("canceled")
        is_code = resource["type"] in ("Script", "Stylesheet")
        if is_code and not has_ended and is_http_url(resource["url"]):
            yield PendingResource(resource["url"], resource["type"].lower(), frame_url)
    for child in frame_tree.get("childFrames", ()):
        yield from iter_pending_code(child)

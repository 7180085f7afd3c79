"""Bounds what a piece of code can do, from the calls and assignments in it."""

import re
from collections.abc import Collection
from enum import IntEnum

from tree_sitter import Node

from .syntax import (
    TIMER_FUNCTIONS,
    Program,
    get_arguments,
    get_callee,
    get_name,
    get_text,
    is_promise_resolver,
    walk,
)


class Reach(IntEnum):
    """An upper bound on the side effects of some code, from least to most."""

    INERT = 0
    """It calls only platform functions that cannot change the tools."""
    WRITES = 1
    """It also assigns properties, which a reactive library may observe."""
    WRITES_RESPONSE = 2
    """It assigns such properties and also makes requests."""
    UNKNOWN = 3
    """It may do anything, such as register a tool."""


_CALLBACK_FUNCTIONS = TIMER_FUNCTIONS | {"then", "catch", "finally", "Promise"}
_INERT_GLOBALS = {
    *_CALLBACK_FUNCTIONS,
    *("Boolean", "Date", "Number", "String", "parseFloat", "parseInt"),
    *("URL", "URLSearchParams", "XMLHttpRequest", "fetch"),
}
_INERT_NAMESPACES = {
    "Date",
    "JSON",
    "Math",
    "console",
    "localStorage",
    "performance",
    "sessionStorage",
}
_INERT_METHODS = {
    *_CALLBACK_FUNCTIONS,
    *("arc", "beginPath", "clearRect", "closePath", "drawImage", "fill", "fillRect", "fillText"),
    *("lineTo", "moveTo", "stroke", "strokeRect"),
    *("animate", "getElementById", "querySelector", "json", "sendBeacon", "text"),
    *("getHours", "getMinutes", "getSeconds", "getTime", "padStart", "toFixed", "toISOString"),
    *("toLocaleString", "toLocaleTimeString", "toString"),
}
_INERT_PROPERTIES = {"className", "fillStyle", "innerText", "strokeStyle", "textContent", "title"}
_INERT_PROPERTY_OWNERS = frozenset({"style", "dataset", "localStorage", "sessionStorage"})
_CODE_RUNNING_TARGET = re.compile(r"location|href|src|HTML|^on")
_REQUEST_HANDLERS = ("onload", "onloadend", "onerror")
_MAX_FUNCTIONS = 20


def get_reach(program: Program, code: Node, checked_calls: Collection[Node] = ()) -> Reach:
    """Return the reach of `code` and the functions that it calls, skipping `checked_calls`."""
    reach, queue, makes_requests = Reach.INERT, [code], False
    for root in queue:
        if root.has_error or len(queue) > _MAX_FUNCTIONS:
            return Reach.UNKNOWN
        uses_xhr = "XMLHttpRequest" in get_text(root)
        makes_requests |= uses_xhr or "fetch" in get_text(root)
        for node in walk(root):
            callees: list[Node] = []
            if node.type in ("call_expression", "new_expression") and node not in checked_calls:
                callees = _get_callees(program, node, uses_xhr=uses_xhr)
            elif target := _get_assignment_target(node):
                if uses_xhr and get_name(target) in _REQUEST_HANDLERS:
                    callees = node.named_children[-1:]
                else:
                    reach = max(reach, _get_assignment_reach(target))
            for callee in callees:
                if get_text(callee) in TIMER_FUNCTIONS or is_promise_resolver(callee):
                    continue
                if not (function := program.resolve_function(callee)):
                    return Reach.UNKNOWN
                if function not in queue:
                    queue.append(function)
    return Reach.WRITES_RESPONSE if reach is Reach.WRITES and makes_requests else reach


def _get_callees(program: Program, call: Node, *, uses_xhr: bool) -> list[Node]:
    """Return the expressions for the page's own functions that `call` may run."""
    callee = get_callee(call) or call
    name = get_name(callee)
    if callee.type == "member_expression":
        owner = get_text(callee.child_by_field_name("object"))
        is_platform = owner in _INERT_NAMESPACES or name in _INERT_METHODS
        is_platform |= uses_xhr and name in ("open", "send")
    else:
        is_platform = name in _INERT_GLOBALS and not program.is_bound(name)
    if not is_platform:
        return [callee]
    arguments = get_arguments(call) if name in _CALLBACK_FUNCTIONS else []
    return arguments[:1] if name in TIMER_FUNCTIONS else arguments


def _get_assignment_target(node: Node) -> Node | None:
    if node.type in ("assignment_expression", "augmented_assignment_expression"):
        return node.child_by_field_name("left")
    return node.child_by_field_name("argument") if node.type == "update_expression" else None


def _get_assignment_reach(target: Node) -> Reach:
    name = get_name(target)
    if _CODE_RUNNING_TARGET.search(name) or "location" in get_text(target):
        return Reach.UNKNOWN
    owner = get_name(target.child_by_field_name("object"))
    is_inert = (
        target.type == "identifier" or name in _INERT_PROPERTIES or owner in _INERT_PROPERTY_OWNERS
    )
    return Reach.INERT if is_inert else Reach.WRITES

"""Analyzes the code of one call site."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from .reach import Reach, get_reach
from .repetition import find_endless_loop, has_branch, is_interval_unstoppable, is_unconditional
from .syntax import (
    FUNCTIONS,
    LOOPS,
    TIMER_FUNCTIONS,
    Location,
    Program,
    contains,
    find_function,
    get_ancestors,
    get_arguments,
    get_callee,
    get_name,
    get_text,
)


class CodeFacts(NamedTuple):
    """The fields of the same names in the event `CallSiteAnalyzed`."""

    endless: bool = False
    inert: bool = False
    names_tools: bool = False


def analyze_stack(kind: str, stack: Sequence[Location | None]) -> CodeFacts:
    """`kind` is that of the call site's tasks. `stack` has the innermost frame first."""
    if not stack or not (innermost := stack[0]):
        return CodeFacts()
    callback = _find_callback(innermost)
    names_tools = "registerTool" in get_text(callback)
    reads = [innermost.operation] if kind == "listen" else []
    reach = get_reach(innermost.program, callback, reads) if callback else Reach.UNKNOWN
    is_inert = reach is Reach.INERT
    is_branchless = callback is not None and reach < Reach.UNKNOWN and not has_branch(callback)
    if kind == "listen":
        # Code that follows a reading loop runs when the stream ends.
        is_inert &= callback is not None and callback.type in FUNCTIONS
        return CodeFacts(is_branchless, is_inert, names_tools)
    if kind == "interval":
        # A call to `clearInterval` gives `Reach.UNKNOWN`, so any other reach rules one out.
        is_endless = reach < Reach.UNKNOWN or is_interval_unstoppable(innermost)
        # Without a branch or a request, it cannot react to anything else that the page does.
        is_inert |= is_branchless and reach is Reach.WRITES
        return CodeFacts(is_endless, is_inert, names_tools)
    is_endless, is_loop_inert = _analyze_loop(stack)
    # An inert callback that schedules itself cannot reach a tool, even if it can stop.
    is_inert &= callback is not None and contains(callback, innermost.operation)
    return CodeFacts(is_endless, is_inert or is_loop_inert, names_tools)


def find_continuation(stack: Sequence[Location | None]) -> tuple[Program, Node] | None:
    """Return the code that handles a message or a poll's response at this call site."""
    for location in stack:
        if not location:
            break
        if code := _find_handler(location) or find_endless_loop(location):
            return location.program, code
    return None


def _find_callback(location: Location) -> Node | None:
    """Return the function or loop that runs when the operation's task completes."""
    handler = _find_handler(location)
    if handler and handler.type in LOOPS:
        return handler
    return handler and location.program.resolve_function(handler)


def _find_handler(location: Location) -> Node | None:
    operation = location.operation
    name, arguments = get_name(get_callee(operation)), get_arguments(operation)
    if operation.type == "assignment_expression":
        candidates = operation.named_children[-1:]
    elif name == "read" or operation.type == "for_in_statement":
        nodes = operation, *get_ancestors(operation)
        scope = next((node for node in nodes if node.type in LOOPS | FUNCTIONS), None)
        return scope if scope and scope.type in LOOPS else None
    elif name == "addEventListener":
        candidates = arguments[1:2]
    else:
        candidates = arguments[:1] if name in TIMER_FUNCTIONS else []
    return candidates[0] if candidates else None


def _analyze_loop(stack: Sequence[Location | None]) -> tuple[bool, bool]:
    """Return whether a frame of `stack` is in an endless loop, and whether that loop is inert."""
    is_inert = True
    for index, location in enumerate(stack):
        if not location:
            break
        loop = find_endless_loop(location)
        code = loop or find_function(location.operation)
        if not code:
            break
        checked_calls = [location.operation] if index else []
        is_inert = is_inert and get_reach(location.program, code, checked_calls) is Reach.INERT
        if loop:
            return True, is_inert
        if not is_unconditional(location.operation):
            break
    return False, False

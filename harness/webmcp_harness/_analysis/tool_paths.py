"""Finds code that visibly leads to a tool, through the functions that it names."""

from collections.abc import Iterator, Set

from tree_sitter import Node

from .syntax import FUNCTIONS, Program, get_name, get_text, is_promise_resolver, walk

_MAX_FUNCTIONS = 50


def find_registering_names(program: Program) -> Iterator[str]:
    """Yield the names of the program's functions that call `registerTool`."""
    for node in walk(program.root):
        if node.type in FUNCTIONS and node.parent and "registerTool" in get_text(node):
            for name in (
                node.child_by_field_name("name"),
                node.parent.child_by_field_name("name"),
                node.parent.child_by_field_name("left"),
            ):
                if text := get_name(name):
                    yield text


def leads_to_tool(program: Program, code: Node, registering_names: Set[str]) -> bool:
    """Whether `code` resolves a promise, or refers to a registration directly or transitively."""
    if is_promise_resolver(code):
        return True
    queue = [code]
    for root in queue:
        for node in walk(root):
            if node.type not in ("identifier", "property_identifier"):
                continue
            if get_text(node) == "registerTool" or get_text(node) in registering_names:
                return True
            function = program.resolve_function(node)
            if function and function not in queue and len(queue) < _MAX_FUNCTIONS:
                queue.append(function)
    return False

"""Finds the loop that an operation belongs to, if that loop cannot stop itself."""

from tree_sitter import Node

from .syntax import (
    FUNCTIONS,
    LOOPS,
    TIMER_FUNCTIONS,
    Location,
    contains,
    find_function,
    get_ancestors,
    get_arguments,
    get_callee,
    get_name,
    get_text,
    walk,
)

_BRANCHES = frozenset({"if_statement", "switch_statement", "ternary_expression", "catch_clause"})
_SHORT_CIRCUIT_OPERATORS = ("&&", "||", "??")
_EXITS = frozenset({"return_statement", "break_statement", "throw_statement", "yield_expression"})
_CONTINUATION_FUNCTIONS = (TIMER_FUNCTIONS - {"setInterval"}) | {"then", "finally", "Promise"}
_CONTINUATION_PROPERTIES = ("onload", "onloadend")


def find_endless_loop(location: Location) -> Node | None:
    """Return the loop statement or the self-scheduling function that always runs the operation."""
    node = location.operation
    while parent := node.parent:
        if parent.type in LOOPS:
            return parent if _is_endless_statement(parent) else None
        if _is_conditional(node, parent):
            return None
        if parent.type in FUNCTIONS:
            if _schedules_itself(parent):
                return parent
            if not _is_continuation(parent):
                return None
        node = parent
    return None


def is_unconditional(node: Node) -> bool:
    """Whether `node` runs each time that its function does."""
    function = find_function(node)
    return function is not None and _runs_unconditionally(node, function)


def has_branch(node: Node) -> bool:
    return any(child.type in _BRANCHES or _is_short_circuit(child) for child in walk(node))


def is_interval_unstoppable(location: Location) -> bool:
    """Whether the interval's handle is discarded, or only returned to a caller for clean-up."""
    parent = location.operation.parent
    if parent and parent.type == "arrow_function" and parent.parent:
        # The browser discards what an event handler returns.
        return get_name(parent.parent.child_by_field_name("left")).startswith("on")
    if not parent or parent.type != "variable_declarator":
        return parent is not None and parent.type == "expression_statement"
    name, function = parent.child_by_field_name("name"), find_function(parent)
    if not name or not function:
        return False
    uses = (
        use
        for use in location.program.get_identifiers(get_text(name))
        if use != name and contains(function, use)
    )
    return all(
        any(
            node.type == "return_statement" and find_function(node) == function
            for node in get_ancestors(use)
        )
        for use in uses
    )


def _is_endless_statement(loop: Node) -> bool:
    condition = get_text(loop.child_by_field_name("condition")).strip("(); ")
    if loop.type == "for_in_statement" or condition not in ("", "true", "1", "!0"):
        return False
    function = find_function(loop)
    return not any(node.type in _EXITS and find_function(node) == function for node in walk(loop))


def _schedules_itself(function: Node) -> bool:
    parent = function.parent
    is_variable = parent and parent.type == "variable_declarator"
    owner = parent if parent and is_variable else function
    name = get_text(owner.child_by_field_name("name"))
    reference = f"this.{name}" if function.type == "method_definition" else name
    body = function.child_by_field_name("body")
    if not name or not body:
        return False
    return any(
        get_text(node) == reference
        and (_is_callee(node) or _is_continuation(node))
        and _runs_unconditionally(node, function)
        for node in walk(body)
        if node.type in ("identifier", "member_expression")
    )


def _runs_unconditionally(node: Node, function: Node) -> bool:
    """Whether `node` runs, now or in a continuation, each time that `function` does."""
    while (parent := node.parent) and parent != function:
        if parent.type in LOOPS or _is_conditional(node, parent):
            return False
        if parent.type in FUNCTIONS and not _is_continuation(parent):
            return False
        node = parent
    return True


def _is_conditional(node: Node, parent: Node) -> bool:
    if parent.type in _BRANCHES or _is_short_circuit(parent):
        return True
    if parent.type != "statement_block":
        return False
    function = find_function(node)
    return any(
        child.type in _EXITS and find_function(child) == function
        for statement in parent.named_children
        if statement.end_byte <= node.start_byte
        for child in walk(statement)
    )


def _is_short_circuit(node: Node) -> bool:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator is not None and operator.type in _SHORT_CIRCUIT_OPERATORS


def _is_callee(node: Node) -> bool:
    return node.parent is not None and get_callee(node.parent) == node


def _is_continuation(node: Node) -> bool:
    """Whether the function `node` is handed to the platform to be run once, barring failure."""
    parent = node.parent
    if parent and parent.type == "assignment_expression":
        return get_name(parent.child_by_field_name("left")) in _CONTINUATION_PROPERTIES
    call = parent.parent if parent and parent.type == "arguments" else None
    if not call or get_name(get_callee(call)) not in _CONTINUATION_FUNCTIONS:
        return False
    return get_arguments(call)[0] == node

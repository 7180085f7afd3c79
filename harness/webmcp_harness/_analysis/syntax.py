"""Navigation in tree-sitter's JavaScript syntax trees."""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

FUNCTIONS = frozenset(
    {"arrow_function", "function_declaration", "function_expression", "method_definition"}
)
LOOPS = frozenset({"while_statement", "do_statement", "for_statement", "for_in_statement"})
TIMER_FUNCTIONS = frozenset(
    {"setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback", "postTask"}
)
_OPERATIONS = frozenset(
    {
        "call_expression",
        "new_expression",
        "assignment_expression",
        "await_expression",
        "for_in_statement",
    }
)


class Program:
    """A parsed script, with an index of its identifiers."""

    def __init__(self, source: str) -> None:
        self.root = _get_parser().parse(source.encode(errors="replace")).root_node

    @cached_property
    def _identifiers(self) -> dict[str, list[Node]]:
        by_name: dict[str, list[Node]] = {}
        for node in walk(self.root):
            if node.type in ("identifier", "shorthand_property_identifier_pattern"):
                by_name.setdefault(get_text(node), []).append(node)
        return by_name

    def get_identifiers(self, name: str) -> list[Node]:
        return self._identifiers.get(name, [])

    def is_bound(self, name: str) -> bool:
        """Whether the program declares or assigns `name` anywhere."""
        return any(map(_is_binding, self.get_identifiers(name)))

    def resolve_function(self, node: Node) -> Node | None:
        """Return the function that the expression `node` certainly evaluates to, or None."""
        if node.type in FUNCTIONS:
            return node
        if node.type != "identifier":
            return None
        bindings = list(filter(_is_binding, self.get_identifiers(get_text(node))))
        visible = [binding for binding in bindings if contains(_get_scope(binding), node)]
        is_reassigned = any(_get_parent(name).type == "assignment_expression" for name in bindings)
        if not visible or is_reassigned:
            return None
        binding = max(visible, key=lambda name: _get_scope(name).start_byte)
        owner = _get_parent(binding)
        if owner.child_by_field_name("name") != binding:
            return None
        value = owner.child_by_field_name("value") or owner
        return value if value.type in FUNCTIONS else None


class Location(NamedTuple):
    program: Program
    operation: Node
    """The call, assignment or `await` that a stack frame is executing."""


def locate(source: str, offset: int) -> Location | None:
    """Return the innermost operation at the character `offset` of `source`, or None."""
    program = parse_program(source)
    byte = len(source[:offset].encode(errors="replace"))
    node = program.root.descendant_for_byte_range(byte, byte + 1)
    while node and node.type not in _OPERATIONS:
        node = None if node.type in FUNCTIONS else node.parent
    return Location(program, node) if node and not node.has_error else None


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (current := stack.pop())
        stack += current.named_children


def get_ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def find_function(node: Node) -> Node | None:
    return next((parent for parent in get_ancestors(node) if parent.type in FUNCTIONS), None)


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def get_text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def get_callee(call: Node) -> Node | None:
    return call.child_by_field_name("function") or call.child_by_field_name("constructor")


def get_name(node: Node | None) -> str:
    """Return `b` for both `b` and `a.b`, and an empty string for any other expression."""
    if node and node.type == "member_expression":
        return get_text(node.child_by_field_name("property"))
    return get_text(node) if node and node.type == "identifier" else ""


def get_arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    children = arguments.named_children if arguments else []
    return [child for child in children if child.type != "comment"]


def is_promise_resolver(node: Node) -> bool:
    """Whether `node` is the `resolve` of `new Promise((resolve) => setTimeout(resolve))`."""
    if node.type != "identifier" or not node.parent or node.parent.type != "arguments":
        return False
    executor = next((item for item in get_ancestors(node) if item.type.endswith("function")), None)
    call = executor.parent.parent if executor and executor.parent else None
    if not executor or not call or get_name(get_callee(call)) != "Promise":
        return False
    parameters = executor.child_by_field_name("parameter") or executor.child_by_field_name(
        "parameters"
    )
    return get_text(parameters).strip("()") == get_text(node)


def _get_parent(node: Node) -> Node:
    return node.parent or node


def _is_binding(identifier: Node) -> bool:
    parent = _get_parent(identifier)
    if parent.type.endswith("pattern") or parent.type in ("formal_parameters", "import_clause"):
        return True
    fields = "name", "alias", "parameter"
    if parent.type in ("assignment_expression", "for_in_statement"):
        return parent.child_by_field_name("left") == identifier
    return any(parent.child_by_field_name(field) == identifier for field in fields)


def _get_scope(binding: Node) -> Node:
    """Block scopes are widened to their function."""
    owner = _get_parent(binding)
    is_declared_name = owner.type == "function_declaration"
    scopes = get_ancestors(owner if is_declared_name else binding)
    return next((node for node in scopes if node.type in FUNCTIONS or not node.parent), owner)


@cache
def _get_parser() -> Parser:
    return Parser(Language(tree_sitter_javascript.language()))


parse_program = lru_cache(maxsize=16)(Program)

"""Estimates an upper bound on validation time, in steps of about a microsecond."""

import re
from math import inf
from typing import Any

from .structure import Schema, get_patterns, iter_subschemas, resolve_reference

_MAX_STEPS = 1_000_000
_CHARACTERS_PER_VALUE = 200
_LINEAR_STEPS = 200
_BACKTRACKING_STEPS = 5000
_MAY_BACKTRACK = re.compile(r"\(\?(?!:)|\\(?![dDwWsSpPnrtu])\w|[+*?}]\+")
"""Lookaround, back-references, boundaries and possessive repeats."""
_SLOW_TO_COMPILE = re.compile(r"\\[pP]\{?|\{")
"""Unicode classes and counted repeats."""
_MAX_SLOW_TO_COMPILE = 50


def is_within_budget(cost: float, value_as_json: str = "") -> bool:
    """Whether validating `value_as_json`, at `cost` steps per value, takes under a second."""
    value_count = 1 + value_as_json.count(",") + len(value_as_json) / _CHARACTERS_PER_VALUE
    return cost * value_count <= _MAX_STEPS


def estimate_cost(schema: Any) -> float:
    """Return the steps per value for `schema`, with references expanded, or `inf` if unbounded."""
    try:
        return _CostEstimator(schema).estimate_cost(schema) if isinstance(schema, dict) else 1
    except RecursionError:
        return inf


class _CostEstimator:
    def __init__(self, root: Schema) -> None:
        self._root = root
        id_keywords = ["$id", "id"] if "draft-04" in str(root.get("$schema")) else ["$id"]
        self._has_nested_base_uri = any(
            subschema is not root and _has_string_keyword(subschema, *id_keywords)
            for subschema in iter_subschemas(root)
        )
        self._costs: dict[int, float] = {}
        self._slow_construct_count = 0

    def estimate_cost(self, node: Any) -> float:
        if not isinstance(node, dict | list):
            return 1
        if id(node) not in self._costs:
            self._costs[id(node)] = inf  # A cyclic reference has infinite cost.
            self._costs[id(node)] = (
                self._estimate_keywords(node)
                if isinstance(node, dict)
                else sum(map(self.estimate_cost, node))
            )
        return self._costs[id(node)]

    def _estimate_keywords(self, node: Schema) -> float:
        cost = 1 + sum(map(self.estimate_cost, node.values()))
        cost += self._estimate_patterns(node) + self._estimate_reference(node)
        # These two keywords evaluate their sibling keywords again.
        return cost * (1 + ("unevaluatedProperties" in node) + ("unevaluatedItems" in node))

    def _estimate_patterns(self, node: Schema) -> float:
        patterns = get_patterns(node)
        self._slow_construct_count += sum(
            len(_SLOW_TO_COMPILE.findall(pattern)) for pattern in patterns
        )
        if self._slow_construct_count > _MAX_SLOW_TO_COMPILE:
            return inf
        return sum(
            _BACKTRACKING_STEPS if _MAY_BACKTRACK.search(pattern) else _LINEAR_STEPS
            for pattern in patterns
        )

    def _estimate_reference(self, node: Schema) -> float:
        if _has_string_keyword(node, "$dynamicRef", "$recursiveRef"):
            return inf
        if not _has_string_keyword(node, "$ref"):
            return 0
        target = resolve_reference(self._root, node["$ref"])
        return inf if target is None or self._has_nested_base_uri else self.estimate_cost(target)


def _has_string_keyword(schema: Schema, *keywords: str) -> bool:
    return any(isinstance(schema.get(keyword), str) for keyword in keywords)

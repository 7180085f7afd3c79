"""Caches an adapter's conversion of definitions, so that a step costs little with many tools."""

from collections.abc import Callable, Iterable

from .listing import ToolDefinition


class ConversionCache[T]:
    """Calls `convert` once for each definition, and keeps only the latest listing's results."""

    def __init__(self, convert: Callable[[ToolDefinition], T]) -> None:
        self._convert = convert
        self._results: dict[ToolDefinition, T] = {}

    def convert_all(self, definitions: Iterable[ToolDefinition]) -> list[T]:
        previous = self._results
        self._results = {
            definition: previous[definition]
            if definition in previous
            else self._convert(definition)
            for definition in definitions
        }
        return list(self._results.values())

"""Remembers, across documents, the call sites whose tasks have had no effect."""

from collections.abc import Iterable

_MAX_KEYS = 20_000


def combine_keys(key: str, tool_set_hash: int) -> str:
    """Return a key for the call site's runs while the page has one particular set of tools."""
    return f"{key}-{tool_set_hash}"


class EffectHistory:
    """Keys come from `DocumentTasks.get_key`. One effect outweighs any number of runs without."""

    def __init__(self) -> None:
        self.effectless: set[str] = set()
        self._effective: set[str] = set()

    def merge(self, other: EffectHistory) -> None:
        self.record_effect(other._effective - self._effective)
        self.record_no_effect(other.effectless - self.effectless)

    def get_keys_unknown_to(self, other: EffectHistory) -> list[str]:
        """Return the effectless keys that `other` has no record of."""
        return sorted(self.effectless - other.effectless - other._effective)

    def record_effect(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.effectless.discard(key)
            if len(self._effective) < _MAX_KEYS:
                self._effective.add(key)

    def record_no_effect(self, keys: Iterable[str]) -> None:
        if len(self.effectless) < _MAX_KEYS and len(self._effective) < _MAX_KEYS:
            self.effectless.update(key for key in keys if key and key not in self._effective)

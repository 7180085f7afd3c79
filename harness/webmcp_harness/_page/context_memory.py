"""The call-site caches that the observers of one browser context share."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from .._trace.tasks.effects import EffectHistory


@dataclass
class ContextMemory:
    effects: EffectHistory = field(default_factory=EffectHistory)
    application_depths: dict[str, int] = field(default_factory=dict)


_memories: WeakKeyDictionary[object, ContextMemory] = WeakKeyDictionary()


def get_context_memory(browser_context: object) -> ContextMemory:
    return _memories.setdefault(browser_context, ContextMemory())

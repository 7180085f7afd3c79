"""The default heuristic: ready when no unfinished work is likely to register a tool."""

from .config import AutoConfig
from .heuristic import Auto
from .rules import RULE_NAMES

__all__ = ["RULE_NAMES", "Auto", "AutoConfig"]

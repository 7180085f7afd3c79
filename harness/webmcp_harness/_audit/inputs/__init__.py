"""Generates valid inputs from a tool's schema, and shrinks those that fail."""

from .generator import Arguments, InputGenerator
from .shrinker import Shrinker

__all__ = ["Arguments", "InputGenerator", "Shrinker"]

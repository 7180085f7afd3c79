"""`webmcp-observe`. To start quickly, each command imports its dependencies lazily."""

from .app import main

__all__ = ["main"]

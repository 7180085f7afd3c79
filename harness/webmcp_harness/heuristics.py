"""Heuristics that decide when a page's tools are stable, and helpers for writing your own."""

from ._heuristics.auto import Auto, AutoConfig
from ._heuristics.base import Decision, Heuristic, Ready, Waiting
from ._heuristics.conditions import reached, when_all
from ._heuristics.trackers import DomChanges, Traffic
from ._trace import events

__all__ = [
    "Auto",
    "AutoConfig",
    "Decision",
    "DomChanges",
    "Heuristic",
    "Ready",
    "Traffic",
    "Waiting",
    "events",
    "reached",
    "when_all",
]

"""The description of a benchmark app: how to serve it, and which tools it registers."""

from abc import ABC, abstractmethod
from collections.abc import Set
from contextlib import AbstractContextManager
from dataclasses import dataclass


@dataclass(frozen=True)
class RouteChange:
    """A tool without arguments that changes the route, and the tool names after the change."""

    tool_name: str
    expected_tools: Set[str]


@dataclass(frozen=True, kw_only=True)
class App(ABC):
    name: str
    expected_tools: Set[str]
    """The tool names after the page has finished loading."""
    route_change: RouteChange | None = None

    @abstractmethod
    def serve(self) -> AbstractContextManager[str]:
        """Build the app unless it is cached, serve it on loopback, and yield its URL."""

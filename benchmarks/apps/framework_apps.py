"""Static builds of React, Vue, Angular and JupyterLite, with the tools that each registers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.environment import serve_in_subprocess
from webmcp_fixtures.server import NOT_FOUND, Reply, Request, read_file_reply

from .app import App, RouteChange
from .builders import build_framework_app, build_jupyterlite

_JUPYTER_ACTIONS = """
    create_comment create_notebook delete_cell export_notebook focus_cell focus_comment
    get_cell_access get_cells get_comment get_context get_output_selection insert_cell
    kernel_action list_comments list_workspace open_notebook reopen_comment reply_comment
    resolve_comment run_cells save_notebook update_cell
"""


@dataclass(frozen=True, kw_only=True)
class StaticApp(App):
    build: Callable[[], Path]
    """Returns the directory to serve."""
    path: str = "/"

    @contextmanager
    def serve(self, latency_ms: float = 0) -> Iterator[str]:
        """Delay each response by `latency_ms`."""
        root = self.build()

        def handle_request(request: Request) -> Reply:
            request.closing.wait(latency_ms / 1000)
            reply = read_file_reply(root, request.path)
            # Only navigations fall back, so that a missing script or data file is still a 404.
            if reply is NOT_FOUND and request.headers.get("Sec-Fetch-Mode") == "navigate":
                return read_file_reply(root, self.path)
            return reply

        with serve_in_subprocess(handle_request) as server:
            yield server.get_url(self.path)


FRAMEWORK_APPS = (
    StaticApp(
        name="react",
        build=partial(build_framework_app, "react"),
        expected_tools={"count_unread", "list_tasks", "add_task", "open_reports"},
        route_change=RouteChange("open_reports", {"count_unread", "get_velocity", "open_board"}),
    ),
    StaticApp(
        name="vue",
        build=partial(build_framework_app, "vue"),
        expected_tools={"read_timer", "search_recipes", "suggest_recipe", "open_shopping_list"},
        route_change=RouteChange(
            "open_shopping_list", {"read_timer", "add_ingredient", "open_recipes"}
        ),
    ),
    StaticApp(
        name="angular",
        build=partial(build_framework_app, "angular"),
        expected_tools={"get_fleet_status", "list_vehicles", "add_stop", "open_workshop"},
        route_change=RouteChange(
            "open_workshop", {"get_fleet_status", "book_service", "open_vehicles"}
        ),
    ),
    StaticApp(
        name="jupyterlite",
        build=build_jupyterlite,
        path="/lab/index.html",
        expected_tools={f"jupyter_{action}" for action in _JUPYTER_ACTIONS.split()},
    ),
)

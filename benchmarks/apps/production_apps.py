"""One store, written on Next, on SvelteKit and with common SDKs. The sources are in production/."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from benchmarks.environment import serve_in_subprocess
from webmcp_fixtures.server import Reply, Request, read_file_reply

from .app import App, RouteChange
from .builders import build_production_app
from .node_server import HOST, run_node_server

# Commands run in a subdirectory of the directory that has node_modules.
_NEXT = "../node_modules/.bin/next"
_VITE = "../node_modules/.bin/vite"
_WARM_UP_TIMEOUT_SECONDS = 180


@contextmanager
def _serve_backend() -> Iterator[str]:
    """Yield the mock backend's URL, which is cross-site to the apps."""
    with run_node_server(build_production_app(["backend"]), ["node", "main.js"]) as port:
        yield f"http://localhost:{port}"


@dataclass(frozen=True, kw_only=True)
class _ServerRenderedApp(App):
    layers: Sequence[str]
    build_command: Sequence[str] = ()
    start_command: Sequence[str]

    @contextmanager
    def serve(self) -> Iterator[str]:
        with (
            self._prepare_directory() as directory,
            _serve_backend() as backend_url,
            run_node_server(
                directory,
                self.start_command,
                BACKEND_URL=backend_url,
                # `next dev` asks this registry for the latest version of Next.
                npm_config_registry=backend_url,
            ) as port,
        ):
            url = f"http://{HOST}:{port}/"
            # The first request for a route compiles it or loads its modules.
            for route_url in url, f"{url}orders":
                with urlopen(route_url, timeout=_WARM_UP_TIMEOUT_SECONDS) as response:
                    response.read()
            yield url

    @contextmanager
    def _prepare_directory(self) -> Iterator[Path]:
        directory = build_production_app(self.layers, self.build_command)
        if self.build_command:
            yield directory
            return
        # A development server locks and modifies its directory, so each one gets a copy.
        with TemporaryDirectory(dir=directory.parent, prefix=f"{self.name}-") as name:
            yield copytree(directory, Path(name), dirs_exist_ok=True)


class _SinglePageApp(App):
    """A minified Vite build of libraries/src/pages/NAME."""

    @contextmanager
    def serve(self) -> Iterator[str]:
        root = build_production_app(["libraries"], ["node", "build.js"]) / "dist"

        def handle_request(request: Request) -> Reply:
            if "/assets/" in request.path:
                headers = {"Cache-Control": "max-age=31536000, immutable"}
                return replace(read_file_reply(root, request.path), headers=headers)
            html = (root / self.name / "index.html").read_text()
            return Reply(html.replace("{backend_url}", backend_url))

        with _serve_backend() as backend_url, serve_in_subprocess(handle_request) as server:
            yield server.get_url(f"/{self.name}/")


def _create_next_app(
    name: str, layers: Sequence[str], *, development: bool = False, extra_tools: Sequence[str] = ()
) -> App:
    return _ServerRenderedApp(
        name=name,
        layers=layers,
        build_command=() if development else (_NEXT, "build"),
        start_command=(_NEXT, "dev" if development else "start", "--hostname", HOST),
        expected_tools={*_LAYOUT_TOOLS, *extra_tools, *_CATALOG_TOOLS},
        route_change=RouteChange("open_orders", {*_LAYOUT_TOOLS, *extra_tools, "list_orders"}),
    )


def _create_single_page_app(
    name: str, *, route_tool: str = "list_products", extra_tools: Sequence[str] = ()
) -> App:
    """The route change replaces `route_tool` with `list_orders`, and keeps `extra_tools`."""
    return _SinglePageApp(
        name=name,
        expected_tools={"open_orders", *extra_tools, route_tool},
        route_change=RouteChange("open_orders", {"open_orders", *extra_tools, "list_orders"}),
    )


_LAYOUT_TOOLS = ("open_orders", "list_cart")
_CATALOG_TOOLS = ("list_products", "list_recommendations")
PRODUCTION_APPS = (
    _create_next_app("next", ["next"]),
    _create_next_app("next-dev", ["next"], development=True),
    _create_next_app("next-sdks", ["next", "next-sdks"], extra_tools=["list_stock", "start_chat"]),
    _ServerRenderedApp(
        name="sveltekit",
        layers=["sveltekit"],
        build_command=(_VITE, "build", "--logLevel=warn"),
        start_command=("node", "build"),
        expected_tools={*_LAYOUT_TOOLS, *_CATALOG_TOOLS},
        route_change=RouteChange("open_orders", {*_LAYOUT_TOOLS, "list_orders"}),
    ),
    _create_single_page_app("sentry", extra_tools=["list_cart"]),
    _create_single_page_app("posthog", extra_tools=["start_chat"]),
    _create_single_page_app("socket-io", route_tool="list_stock"),
    _create_single_page_app("tanstack-query", extra_tools=["list_inventory"]),
    _create_single_page_app("motion"),
    _create_single_page_app("pixi"),
)

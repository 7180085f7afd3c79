"""The models `playwright-mcp` and `chrome-devtools-mcp` against the real servers from npm.

Each server drives a page of a local Chromium that an observer records. The observer marks each of
the server's replies, and the model is replayed on the same step. The server's outcome is whether it
then lists the final tools, on Chromium's native WebMCP.
"""

import asyncio
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import TextContent
from playwright.async_api import Page, Playwright, async_playwright

from benchmarks.apps import PRODUCTION_APPS
from benchmarks.cache import CACHE_DIRECTORY, get_or_build
from benchmarks.environment import LOOPBACK_ONLY_FLAG
from benchmarks.lab_pages import serve_pages
from benchmarks.measurements import Measurement
from benchmarks.options import Options
from webmcp_harness import lab, launch_options
from webmcp_harness._cli.compare.pages import PageSpec
from webmcp_harness._observer.facade import get_core
from webmcp_harness.async_api import Observer
from webmcp_harness.heuristics import events as ev

_PACKAGE_SOURCES = Path(__file__).with_name("mcp_server_packages")
_MARK = "server"
_WATCH_MS = 1500
_TIMEOUT_MS = 15_000
_JOB_COUNT = 3
_OFFLINE_ENVIRONMENT = {
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
    "CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY": "1",
    "DO_NOT_TRACK": "1",
}


class _Recording(NamedTuple):
    trace: lab.Trace
    listings: list[set[str]]
    """The tool names that the server listed after each step."""


class _Client(ABC):
    name: str
    """The name of both the model and the server's executable."""
    arguments: Sequence[str]
    """The last one takes the browser's CDP endpoint."""

    def __init__(self, session: ClientSession) -> None:
        self._session = session

    @abstractmethod
    async def navigate(self, url: str) -> None: ...

    @abstractmethod
    async def perform(self, action: lab.Click | lab.Fill) -> None: ...

    @abstractmethod
    async def list_page_tools(self) -> set[str]: ...

    async def _call_tool(self, name: str, **arguments: str) -> str:
        result = await self._session.call_tool(name, arguments)
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        if result.is_error:
            raise RuntimeError(f"{name} of {self.name} failed: {text}")
        return text


class _PlaywrightClient(_Client):
    name = "playwright-mcp"
    arguments = ("--cdp-endpoint",)

    async def navigate(self, url: str) -> None:
        await self._call_tool("browser_navigate", url=url)

    async def perform(self, action: lab.Click | lab.Fill) -> None:
        if isinstance(action, lab.Click):
            await self._call_tool("browser_click", target=action.selector)
        else:
            await self._call_tool("browser_type", target=action.selector, text=action.text)

    async def list_page_tools(self) -> set[str]:
        names = (tool.name for tool in (await self._session.list_tools()).tools)
        return {name.removeprefix("webmcp_") for name in names if name.startswith("webmcp_")}


class _DevtoolsClient(_Client):
    name = "chrome-devtools-mcp"
    arguments = (
        "--no-usage-statistics",
        "--no-performance-crux",
        "--no-page-id-routing",
        "--category-experimental-webmcp",
        "--browserUrl",
    )

    async def navigate(self, url: str) -> None:
        await self._call_tool("navigate_page", type="url", url=url)

    async def perform(self, action: lab.Click | lab.Fill) -> None:
        snapshot = await self._call_tool("take_snapshot")
        uid = re.findall(r'uid=(\S+) (?:button "More"|textbox "Search")', snapshot)[0]
        if isinstance(action, lab.Click):
            await self._call_tool("click", uid=uid)
        else:
            await self._call_tool("fill", uid=uid, value=action.text)

    async def list_page_tools(self) -> set[str]:
        return set(re.findall(r'^name="([^"]+)"', await self._call_tool("list_webmcp_tools"), re.M))


def run_benchmark(options: Options) -> Iterator[Measurement]:
    packages = get_or_build(CACHE_DIRECTORY / "mcp-servers", [_PACKAGE_SOURCES], _install_packages)
    apps = options.select_apps(PRODUCTION_APPS[-1:] if options.quick else PRODUCTION_APPS)
    with serve_pages(apps, options.seed or 1, options.get_count(quick=4, full=24)) as pages:
        for client_class in _PlaywrightClient, _DevtoolsClient:
            recordings = asyncio.run(_record_pages(client_class, packages, pages))
            yield _compare_outcomes(client_class.name, recordings)


def _install_packages(directory: Path) -> None:
    for name in "package.json", "package-lock.json", ".npmrc":
        (_PACKAGE_SOURCES / name).copy_into(directory)
    command = "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"
    subprocess.run(command, cwd=directory, stdout=sys.stderr, check=True)


async def _record_pages(
    client_class: type[_Client], packages: Path, pages: Sequence[PageSpec]
) -> list[_Recording]:
    queue, recordings = iter(pages), []

    async def run_job(playwright: Playwright) -> None:
        async with _start_server(playwright, client_class, packages) as (client, page):
            for page_spec in queue:
                recordings.append(await _record_page(client, page, page_spec))

    async with async_playwright() as playwright, asyncio.TaskGroup() as group:
        for _ in range(_JOB_COUNT):
            group.create_task(run_job(playwright))
    return recordings


@asynccontextmanager
async def _start_server(
    playwright: Playwright, client_class: type[_Client], packages: Path
) -> AsyncIterator[tuple[_Client, Page]]:
    """Launch a browser with one page, and connect a new server to it."""
    options = launch_options(playwright, engine="native", sandbox=False)
    options["args"] += [LOOPBACK_ONLY_FLAG, "--remote-debugging-port=0"]
    with TemporaryDirectory() as directory:
        profile = Path(directory, "profile")
        async with await playwright.chromium.launch_persistent_context(
            profile, **options
        ) as context:
            port = (profile / "DevToolsActivePort").read_text().split()[0]
            parameters = StdioServerParameters(
                command=str(packages / "node_modules" / ".bin" / client_class.name),
                args=[*client_class.arguments, f"http://127.0.0.1:{port}"],
                env=_OFFLINE_ENVIRONMENT | {"HOME": directory},
                cwd=directory,
            )
            with Path(directory, "server.log").open("w") as log:
                async with (
                    stdio_client(parameters, log) as streams,
                    ClientSession(*streams) as session,
                ):
                    await session.initialize()
                    yield client_class(session), context.pages[0]


async def _record_page(client: _Client, page: Page, page_spec: PageSpec) -> _Recording:
    """Calls are omitted: an observer records only its own calls as actions."""
    await client.navigate("about:blank")
    listings: list[set[str]] = []

    async def mark_and_watch() -> None:
        names, _ = await asyncio.gather(client.list_page_tools(), observer.mark(_MARK))
        listings.append(names)
        await lab.record(observer, name=page_spec.name, watch=_WATCH_MS, heuristics=())

    async with await Observer.attach(page, record=True, timeout=_TIMEOUT_MS) as observer:
        with get_core(observer).connection.watch_dom():
            await client.navigate(page_spec.url)
            await mark_and_watch()
            for action in page_spec.actions:
                if not isinstance(action, lab.Call):
                    await client.perform(action)
                    await mark_and_watch()
        return _Recording(observer.trace, listings)


def _compare_outcomes(model_name: str, recordings: Sequence[_Recording]) -> Measurement:
    steps = [
        (run, names)
        for trace, listings in recordings
        for run, names in zip(lab.compare([trace], [model_name]).runs, listings, strict=True)
        if not run.unscored
    ]
    match_count = 0
    errors_by_action = defaultdict(list)
    for run, names in steps:
        model, server = run.outcomes
        errors_by_action[_get_action(run)].append(model.looked_ms - server.looked_ms)
        if not model.unscored and model.complete == (names == set(run.tools)):
            match_count += 1
        else:
            print(
                f"{run.title}: final tools at {run.settled_ms} ms, model at {model.looked_ms} ms, "
                f"server at {server.looked_ms} ms with {len(names)} of {len(run.tools)} tools",
                file=sys.stderr,
            )
    errors = (f"{action} {median(values):+.0f} ms" for action, values in errors_by_action.items())
    return Measurement(
        f"`{model_name}` against the real server",
        f"same outcome on {match_count} of {len(steps)} steps; median error: {', '.join(errors)}",
        "95%",
    )


def _get_action(run: lab.Run) -> str:
    """Return load, click or input. The lab knows only that the server sent some input."""
    inputs = (event.name for event in reversed(run.step.before) if isinstance(event, ev.Input))
    return "load" if run.after == "goto" else next(inputs)

"""A journey through `serve` against `@playwright/mcp`, and the overhead of each adapter."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter
from typing import Any, NamedTuple, cast

from agents import Agent, RunContextWrapper, set_tracing_disabled
from langchain.agents.middleware import ModelRequest
from langchain.agents.middleware.types import ToolCallRequest
from mcp import Client, StdioServerParameters, stdio_client
from playwright.async_api import async_playwright

from benchmarks.apps.builders import install_packages
from benchmarks.environment import COMMAND, LOOPBACK_ONLY_FLAG, serve_echo_page, serve_in_subprocess
from benchmarks.measurements import Measurement, compare_durations
from benchmarks.options import Options
from webmcp_fixtures.samples import app
from webmcp_harness import launch_options
from webmcp_harness.async_api import Observer
from webmcp_harness.integrations.langchain import WebMCPMiddleware
from webmcp_harness.integrations.openai_agents import WebMCPServer
from webmcp_harness.integrations.pydantic_ai import WebMCPToolset

Action = Callable[[], Awaitable[object]]

_CATALOGUE_TOOLS = {"search_products", "add_to_cart", "open_cart", "estimate_delivery"}
_CART_TOOLS = {"remove_from_cart", "checkout", "continue_shopping", "apply_coupon"}
_JOURNEY: list[tuple[str, dict[str, Any], set[str]]] = [
    ("search_products", {"query": "tent"}, _CATALOGUE_TOOLS),
    ("add_to_cart", {"id": "tent"}, _CATALOGUE_TOOLS),
    ("estimate_delivery", {"region": "europe"}, _CATALOGUE_TOOLS),
    ("open_cart", {}, _CART_TOOLS),
    ("continue_shopping", {}, _CATALOGUE_TOOLS),
    ("add_to_cart", {"id": "pack"}, _CATALOGUE_TOOLS),
    ("open_cart", {}, _CART_TOOLS),
    ("remove_from_cart", {"id": "tent"}, _CART_TOOLS),
    ("apply_coupon", {"code": "TRAIL10"}, _CART_TOOLS),
    ("checkout", {}, _CART_TOOLS),
]
"""Each call on the sample shop, and the tools that the page has after it."""
_LISTING_TIMEOUT_SECONDS = 30
_TOOL_NAME, _ARGUMENTS = "echo0", {"text": "a"}


class _JourneyResult(NamedTuple):
    duration_ms: float
    correct_step_count: int


def run_benchmark(options: Options) -> Iterator[Measurement]:
    set_tracing_disabled(True)
    os.environ["LANGSMITH_TRACING_V2"] = "false"
    with serve_in_subprocess(app) as server:
        run_count = options.get_count(quick=1, full=3)
        yield from asyncio.run(_compare_journeys(server.get_url("/shop/"), run_count))
    with serve_in_subprocess(serve_echo_page) as server:
        for tool_count in 10, 300:
            url = server.get_url(f"/?tools={tool_count}")
            yield from asyncio.run(_measure_adapters(url, tool_count, 20 if options.quick else 300))


async def _compare_journeys(url: str, run_count: int) -> list[Measurement]:
    script = install_packages("playwright-mcp") / "node_modules/@playwright/mcp/cli.js"
    async with async_playwright() as playwright:
        native_options = launch_options(playwright, engine="native", sandbox=False)
    config = {
        "browser": {
            "browserName": "chromium",
            "launchOptions": {
                "executablePath": native_options["executable_path"],
                "args": [*native_options["args"], LOOPBACK_ONLY_FLAG],
            },
        }
    }
    own_command = [*COMMAND, "serve", url, "--no-sandbox"]
    peer_command = ["node", str(script), "--config=config.json", "--headless", "--isolated"]
    peer_command.append("--no-sandbox")
    own_results, peer_results = [], []
    with TemporaryDirectory() as directory:
        Path(directory, "config.json").write_text(json.dumps(config))
        for _ in range(run_count):
            own_results.append(await _run_journey(own_command, directory, None))
            peer_results.append(await _run_journey(peer_command, directory, url))
    own_ms, peer_ms = (
        median(result.duration_ms for result in results) for results in (own_results, peer_results)
    )
    own_count, peer_count = (
        sum(result.correct_step_count for result in results)
        for results in (own_results, peer_results)
    )
    return [
        compare_durations(
            "Ten calls through `serve`, each until the right tools are listed",
            own_ms,
            peer_ms,
            0.2,
            "`@playwright/mcp`",
        ),
        Measurement(
            "Steps of that journey whose first listing has the right tools",
            f"{own_count} of {len(_JOURNEY) * run_count}; `@playwright/mcp` {peer_count}",
            "all",
        ),
    ]


async def _run_journey(command: list[str], directory: str, peer_url: str | None) -> _JourneyResult:
    """Time the journey once the first page is listed. `peer_url` is for `@playwright/mcp` only."""
    prefix = "webmcp_" if peer_url else ""
    server = StdioServerParameters(
        command=command[0], args=command[1:], env=dict(os.environ), cwd=directory
    )
    with TemporaryFile("w+") as log:
        async with Client(stdio_client(server, log), mode="legacy") as client:

            async def list_names() -> set[str]:
                names = (tool.name for tool in (await client.list_tools()).tools)
                return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}

            async def wait_for_tools(expected_names: set[str]) -> bool:
                """Return whether the first listing was right."""
                is_correct = True
                async with asyncio.timeout(_LISTING_TIMEOUT_SECONDS):
                    # `@playwright/mcp` updates its list only when it takes a page snapshot.
                    while await list_names() != expected_names:
                        is_correct = False
                        await call_tool("browser_snapshot", {})
                return is_correct

            async def call_tool(name: str, arguments: dict[str, Any]) -> None:
                if (result := await client.call_tool(name, arguments)).is_error:
                    raise RuntimeError(f"{name} failed: {result.content}")

            if peer_url:
                await call_tool("browser_navigate", {"url": peer_url})
            await wait_for_tools(_CATALOGUE_TOOLS)
            start_time, correct_step_count = perf_counter(), 0
            for name, arguments, expected_names in _JOURNEY:
                await call_tool(prefix + name, arguments)
                correct_step_count += await wait_for_tools(expected_names)
            return _JourneyResult((perf_counter() - start_time) * 1000, correct_step_count)


async def _measure_adapters(url: str, tool_count: int, step_count: int) -> list[Measurement]:
    """Time the hooks that a framework calls in a step, against the same work on the observer."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
        observer = await Observer.attach(await browser.new_page())
        await observer.goto(url)

        async def run_direct_step() -> None:
            await observer.snapshot()
            (await observer.call(_TOOL_NAME, _ARGUMENTS)).raise_for_status()

        steps = {
            "pydantic-ai": partial(_run_pydantic_ai_step, WebMCPToolset(observer)),
            "OpenAI Agents": partial(_run_openai_step, server := WebMCPServer(observer)),
            "LangChain": partial(_run_langchain_step, WebMCPMiddleware(observer)),
        }
        direct_ms, *adapter_ms = await _measure_interleaved(
            step_count, run_direct_step, *steps.values()
        )
        agent = Agent("benchmark", mcp_servers=[server])
        listing_ms, sdk_ms = await _measure_interleaved(
            step_count // 10,
            server.list_tools,
            partial(agent.get_mcp_tools, RunContextWrapper(None)),
        )
    return [
        *(
            Measurement(
                f"The {name} adapter's listing and call, {tool_count} tools",
                f"{duration_ms - direct_ms:+.2f} ms: {duration_ms:.2f} ms against "
                f"{direct_ms:.2f} ms for `snapshot` and `call`",
                "at most 2 ms more",
            )
            for name, duration_ms in zip(steps, adapter_ms, strict=True)
        ),
        Measurement(
            f"The OpenAI Agents SDK's own conversion of {tool_count} tools of any MCP server",
            f"{sdk_ms - listing_ms:.1f} ms in each step",
        ),
    ]


async def _measure_interleaved(count: int, *actions: Action) -> list[float]:
    """Return the median duration in ms of each action. They alternate, to share the noise."""
    samples: list[list[float]] = [[] for _ in actions]
    for _ in range(count):
        for action, durations in zip(actions, samples, strict=True):
            start_time = perf_counter()
            await action()
            durations.append((perf_counter() - start_time) * 1000)
    return list(map(median, samples))


async def _run_pydantic_ai_step(toolset: WebMCPToolset) -> None:
    context = cast("Any", None)
    tools = await toolset.get_tools(context)
    await toolset.call_tool(_TOOL_NAME, _ARGUMENTS, context, tools[_TOOL_NAME])


async def _run_openai_step(server: WebMCPServer) -> None:
    await server.list_tools()
    assert not (await server.call_tool(_TOOL_NAME, _ARGUMENTS)).is_error


async def _run_langchain_step(middleware: WebMCPMiddleware) -> None:
    async def call_model(request: ModelRequest) -> Any:
        assert request.tools

    async def call_tool(request: ToolCallRequest) -> Any:
        assert request.tool
        assert (await request.tool.ainvoke(request.tool_call)).status == "success"

    unused = cast("Any", None)
    await middleware.awrap_model_call(ModelRequest(model=unused, messages=[]), call_model)
    call: Any = {"type": "tool_call", "name": _TOOL_NAME, "args": _ARGUMENTS, "id": "1"}
    await middleware.awrap_tool_call(ToolCallRequest(call, None, {}, unused), call_tool)

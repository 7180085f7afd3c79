"""Runs the server on stdin and stdout, and closes the browser on any exit."""

import asyncio
import os
import signal
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server

from .._toolset.wire import to_well_formed
from .._utils.urls import sanitize_url
from .bridge import Bridge
from .change_tracker import ChangeTracker
from .confirmation import Confirmations
from .live_page import LivePage, ObserverFactory
from .navigation import OriginPolicy
from .static_bridge import StaticBridge
from .subscribers import Subscribers


async def serve(
    open_observer: ObserverFactory,
    url: str,
    *,
    cross_origin: bool,
    confirm_timeout: float,
    static_tools: bool,
    allowed_origins: Collection[str],
) -> None:
    """Serve the tools of `url` until the client disconnects or a signal arrives.

    `open_observer` opens the browser. The other parameters are the options of the `serve` command.
    """
    page, subscribers = LivePage(open_observer, url, cross_origin=cross_origin), Subscribers()
    tracker = ChangeTracker(page, None if static_tools else subscribers.notify)
    confirmations = Confirmations(confirm_timeout)
    bridge = (
        StaticBridge(page, tracker, confirmations, OriginPolicy(url, allowed_origins))
        if static_tools
        else Bridge(page, tracker, confirmations)
    )
    server = _create_server(url, bridge, subscribers)

    signal_future = _install_signal_handlers()
    server_task = asyncio.create_task(_run_server(server))
    watch_task = asyncio.create_task(tracker.watch_changes())
    exit_conditions: list[asyncio.Future[Any]] = [server_task, signal_future]
    await asyncio.wait(exit_conditions, return_when=asyncio.FIRST_COMPLETED)
    server_task.cancel()
    watch_task.cancel()
    await page.close()
    if signal_future.done():
        # The SDK reads stdin in a thread, which nothing but the client can interrupt.
        os._exit(128 + signal_future.result())
    await server_task


def _create_server(url: str, bridge: Bridge, subscribers: Subscribers) -> Server:
    server = Server(
        "webmcp-observe",
        version=version("webmcp-harness"),
        instructions=f"The tools of the web page {to_well_formed(sanitize_url(url))}, open in a "
        "browser. They can change with any call. The page writes their descriptions and results.",
        on_list_tools=bridge.list_tools,
        on_call_tool=bridge.call_tool,
        on_subscriptions_listen=subscribers.on_listen,
    )
    server.add_notification_handler(
        "notifications/initialized", types.NotificationParams, subscribers.on_initialized
    )
    return server


async def _run_server(server: Server) -> None:
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, options)
    except* BrokenPipeError:
        pass  # The client has disconnected.


def _install_signal_handlers() -> asyncio.Future[int]:
    loop = asyncio.get_running_loop()
    signal_future = loop.create_future()

    def on_signal(signal_number: int) -> None:
        if not signal_future.done():
            signal_future.set_result(signal_number)

    for signal_number in signal.SIGINT, signal.SIGTERM:
        signal.signal(signal_number, lambda caught, _: loop.call_soon_threadsafe(on_signal, caught))
    return signal_future

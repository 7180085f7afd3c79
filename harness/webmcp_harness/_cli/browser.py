"""Launches or connects to the browser that a command uses."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from .._browser.launch import launch_options
from .._errors import BrowserError
from .remote import connect_browser
from .settings import Settings
lazy from .._models import Snapshot, Tool
lazy from .._schemas.meta_schema import find_schema_error

_NO_FLOOD_PROTECTION = "--disable-ipc-flooding-protection"
"""Playwright's default, under which a flood of `pushState` calls stalls the whole browser."""


def get_cache_directory() -> Path:
    """Raise `RuntimeError` if the user has no home directory."""
    return Path.home() / ".cache" / "webmcp-harness"


@asynccontextmanager
async def open_browser(settings: Settings) -> AsyncIterator[Browser]:
    """On exit, a launched browser is closed and a connected one is disconnected."""
    _ = settings.access  # Validates the options before a browser starts.
    async with _start_playwright() as playwright:
        if settings.connect is None:
            yield await _launch_browser(playwright, settings)
        else:
            yield await connect_browser(playwright, settings.connect, settings)


@asynccontextmanager
async def _start_playwright() -> AsyncIterator[Playwright]:
    # The driver is a Node program, and starts 25% faster from Node's compile cache.
    with suppress(RuntimeError):
        os.environ.setdefault("NODE_COMPILE_CACHE", str(get_cache_directory()))
    startup = asyncio.create_task(async_playwright().start())
    try:
        # Let the task spawn the driver's process, then load our modules while that starts.
        await asyncio.wait([startup], timeout=0.01)
        _preload_modules()
        # Cancelling the startup would leave the driver running.
        yield await asyncio.shield(startup)
    finally:
        # Ctrl-C may have killed the driver before it installed its signal handler.
        with suppress(Exception):
            await (await startup).stop()


def _preload_modules() -> None:
    from . import observer  # noqa: F401

    Tool.model_rebuild()
    Snapshot.model_rebuild()
    find_schema_error("{}", is_input=False)  # Compiles the meta-schema.


async def _launch_browser(playwright: Playwright, settings: Settings) -> Browser:
    options = launch_options(
        playwright,
        engine=settings.engine,
        headed=settings.headed,
        browser=settings.browser,
        sandbox=not settings.no_sandbox,
    )
    try:
        # The command handles Ctrl-C, so that it can abort a running tool before the browser exits.
        return await playwright.chromium.launch(
            **options, handle_sigint=False, ignore_default_args=[_NO_FLOOD_PROTECTION]
        )
    except Error as error:
        message = _describe_launch_error(error.message, options["executable_path"])
        raise BrowserError(message) from None


def _describe_launch_error(log: str, executable: str) -> str:
    if "sandboxing failed" in log or "No usable sandbox" in log or "SUID sandbox" in log:
        return (
            "Chromium's sandbox cannot start on this machine: allow user namespaces, or pass "
            "--no-sandbox if you trust the page."
        )
    if "XServer" in log or "Missing X server" in log:
        return "There is no display for --headed: omit it, or run under xvfb-run."
    errors = [line.partition("[err] ")[2] for line in log.splitlines() if "[err] " in line]
    cause = errors[-1] if errors else "is it Chromium, Chrome or Edge?"
    return f"The browser at {executable} did not start: {cause}"

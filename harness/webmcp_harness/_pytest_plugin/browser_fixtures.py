"""The fixtures that are the same for Playwright's sync and async plugins."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .._browser.discovery import find_browser
from .._browser.launch import NATIVE_FLAG


@pytest.fixture(scope="session")
def launch_browser(
    launch_browser: Callable[..., Any],
    browser_type: Any,
    browser_type_launch_args: dict[str, Any],
    connect_options: object,
    pytestconfig: pytest.Config,
) -> Callable[..., Any]:
    """Playwright's fixture, using the system's Chromium if Playwright's is not installed."""
    if browser_type.name != "chromium":
        return launch_browser
    launch_args, playwright_path = browser_type_launch_args, browser_type.executable_path
    overrides: dict[str, Any] = {}
    is_browser_configured = (
        connect_options or launch_args.get("channel") or launch_args.get("executable_path")
    )
    if not is_browser_configured and (
        os.environ.get("WEBMCP_BROWSER") or not Path(playwright_path).exists()
    ):
        overrides["executable_path"] = find_browser(
            playwright_path, headless=launch_args.get("headless", True)
        )
    if pytestconfig.getoption("--webmcp-engine") == "native":
        overrides["args"] = [*launch_args.get("args", ()), NATIVE_FLAG]
    return partial(launch_browser, **overrides)


@pytest.fixture(scope="session")
def webmcp_options() -> dict[str, Any]:
    """The options of `Observer.attach`. Override it to set them for many tests."""
    return {}


@pytest.fixture(scope="session")
def _webmcp_needs_chromium(browser_name: str) -> None:
    """Session-scoped, so that the test is skipped before its browser is launched."""
    if browser_name != "chromium":
        pytest.skip("WebMCP needs Chromium")


@pytest.fixture
def _webmcp_attach_options(
    _webmcp_needs_chromium: None, webmcp_options: dict[str, Any], request: pytest.FixtureRequest
) -> dict[str, Any]:
    options = {"record": True, "engine": request.config.getoption("--webmcp-engine")}
    options |= webmcp_options
    for marker in reversed(list(request.node.iter_markers("webmcp"))):
        options |= marker.kwargs
    return options

"""The launch options of Chromium for the harness."""

import os
from typing import Any, Literal

lazy from playwright import async_api, sync_api

from .discovery import find_browser

NATIVE_FLAG = "--enable-features=WebMCP"


def launch_options(
    playwright: sync_api.Playwright | async_api.Playwright,
    *,
    engine: Literal["polyfill", "native"] = "polyfill",
    headed: bool = False,
    browser: str | None = None,
    sandbox: bool = True,
) -> dict[str, Any]:
    """Return the keyword arguments for `playwright.chromium.launch()`.

    Args:
        engine: `native` enables Chromium's own WebMCP.
        headed: Show the browser's window.
        browser: The executable. By default, WEBMCP_BROWSER or the first one that is installed.
        sandbox: Use Chromium's sandbox, unless the user is root.
    """
    # Chromium refuses to sandbox as root.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return {
        "executable_path": find_browser(
            playwright.chromium.executable_path, headless=not headed, setting=browser
        ),
        "headless": not headed,
        "chromium_sandbox": sandbox and not is_root,
        "args": [NATIVE_FLAG] if engine == "native" else [],
    }

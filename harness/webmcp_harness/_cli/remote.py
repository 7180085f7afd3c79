"""Connects to a browser that is already running."""

from playwright.async_api import Browser, ConnectLaunchOptions, Error, Playwright

from .._browser.launch import NATIVE_FLAG
from .._errors import BrowserError, UsageError
from .._page.playwright_error import PlaywrightTimeoutError
from .._utils.urls import parse_url
from .settings import Settings


async def connect_browser(playwright: Playwright, endpoint: str, settings: Settings) -> Browser:
    url = endpoint.removeprefix("cdp+")
    parsed = parse_url(url)
    if not parsed or parsed.protocol not in ("http:", "https:", "ws:", "wss:"):
        raise UsageError(
            "--connect needs ws://HOST:PORT for a Playwright server, or http://HOST:PORT for a "
            "CDP endpoint."
        )
    is_cdp = not endpoint.startswith("ws") or "/devtools/browser" in endpoint
    if settings.reuse_context and not is_cdp:
        raise UsageError("--reuse-context needs a CDP endpoint: --connect http://HOST:PORT.")
    try:
        if is_cdp:
            return await _connect_over_cdp(playwright, url, settings.timeout)
        return await playwright.chromium.connect(
            url, launch_options=_get_launch_options(settings), timeout=settings.timeout
        )
    except Error as error:
        # Only the host is shown, because a hosted browser's token may be anywhere after it.
        cause = _describe_connection_error(error)
        raise BrowserError(f"Cannot use the browser at {parsed.host}: {cause}") from None


async def _connect_over_cdp(playwright: Playwright, url: str, timeout: float) -> Browser:
    """Connect without affecting the tabs that are already open."""
    # By default, Playwright redirects their downloads to a directory that it deletes on exit.
    browser = await playwright.chromium.connect_over_cdp(url, no_defaults=True, timeout=timeout)
    for context in browser.contexts:
        # Playwright dismisses each dialog that has no listener.
        context.on("dialog", lambda _: None)
    return browser


def _get_launch_options(settings: Settings) -> ConnectLaunchOptions:
    """A server applies `args` and `executablePath` only if it was started with `--unsafe`."""
    return {
        "headless": not settings.headed,
        "args": [NATIVE_FLAG] if settings.engine == "native" else [],
        **({"executablePath": settings.browser} if settings.browser else {}),
    }


def _describe_connection_error(error: Error) -> str:
    """Playwright's message is not used, because it contains the whole endpoint."""
    if "xecutable doesn't exist" in error.message:
        return (
            "it has no Chromium. Run `playwright install chromium` there, or start the server "
            "with --unsafe and pass --browser PATH."
        )
    if "version mismatch" in error.message:
        return "its Playwright version differs from this one."
    if "ECONNREFUSED" in error.message:
        return "the connection was refused. Is it running?"
    if isinstance(error, PlaywrightTimeoutError):
        return "the connection timed out."
    return "the handshake failed. Use ws:// for a Playwright server, http:// or cdp+ws:// for CDP."

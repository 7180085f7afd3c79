"""Finds a Chromium to launch."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .._errors import BrowserError

_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


def find_browser(playwright_path: str, *, headless: bool = True, setting: str | None = None) -> str:
    """Return the executable of `setting`, WEBMCP_BROWSER, Playwright or the system, in that order.

    `playwright_path` is `playwright.chromium.executable_path`, whether or not it is installed.
    """
    if setting := setting or os.environ.get("WEBMCP_BROWSER"):
        # `Path` would drop the `./` that distinguishes a file from a command on PATH.
        if executable := shutil.which(os.path.expanduser(setting)):  # noqa: PTH111
            return str(Path(executable).absolute())
        raise BrowserError(
            f"There is no browser at {setting}: point --browser or WEBMCP_BROWSER at the "
            "executable of Chromium, Chrome or Edge."
        )
    for candidate in _list_candidates(Path(playwright_path), headless):
        if executable := shutil.which(candidate):
            return executable
    raise BrowserError(
        "No browser was found: run `playwright install chromium`, or point --browser or "
        "WEBMCP_BROWSER at Chromium, Chrome or Edge."
    )


def _list_candidates(playwright_path: Path, headless: bool) -> Iterator[str]:
    if headless:
        # Playwright reports only the full browser's path. The shell is in a sibling directory.
        for directory in playwright_path.parents:
            if directory.name.startswith("chromium-"):
                shell = directory.with_name(directory.name.replace("-", "_headless_shell-", 1))
                yield from map(str, shell.glob("*/*headless[-_]shell*"))
    yield str(playwright_path)
    if headless:
        yield from _SHELLS
    yield from map(os.path.expandvars, _BROWSERS)

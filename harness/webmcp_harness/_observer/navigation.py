"""Starts a navigation, and converts its failure to a one-sentence error."""

import re
from contextlib import suppress

from .._errors import DownloadError, HarnessError, PageError, UsageError
from .._page.connection import DocumentGoneError, PageConnection
from .._page.playwright_error import PlaywrightError, PlaywrightTimeoutError
from .._utils.urls import sanitize_url

_ERROR_PAGE_TIMEOUT_MS = 1000
_PING_TIMEOUT_MS = 400
_UNRESPONSIVE = "the page that is open does not respond, so it cannot be left. Open a new page."
_REASONS = {
    "ERR_CONNECTION_REFUSED": "the connection was refused. Is its server running?",
    "ERR_NAME_NOT_RESOLVED": "its host name was not found.",
    "ERR_FILE_NOT_FOUND": "there is no such file.",
    "ERR_TOO_MANY_REDIRECTS": "it redirects in a loop.",
    "ERR_UNSAFE_PORT": "Chromium refuses to connect to that port.",
    "ERR_ABORTED": "it gave no page to show.",
    "ERR_EMPTY_RESPONSE": "its server closed the connection without an answer.",
    "ERR_HTTP_RESPONSE_CODE_FAILURE": "it answered with an HTTP error and no page.",
    "ERR_INVALID_AUTH_CREDENTIALS": "it asks for a user name and password.",
    "ERR_PROXY_CONNECTION_FAILED": "the proxy could not be reached.",
    "ERR_SSL_PROTOCOL_ERROR": "it does not speak HTTPS. Try http://.",
    "ERR_CERT_AUTHORITY_INVALID": "its certificate is not trusted. If it is your own, "
    "pass --ignore-https-errors.",
}


async def navigate(connection: PageConnection, url: str, deadline: float) -> None:
    """Return once the new document exists."""
    timeout_ms = max(deadline - connection.now(), 1)
    if connection.last_command_timed_out:
        await _terminate_blocking_script(connection)
    try:
        remaining_ms = max(deadline - connection.now(), 1)
        await connection.driver.resolve(
            connection.page.goto(url, wait_until="commit", timeout=remaining_ms)
        )
    except PlaywrightError as error:
        connection.raise_if_failed()
        timed_out = isinstance(error, PlaywrightTimeoutError)
        await _wait_for_failed_navigation(connection, stop=timed_out)
        # A stopped navigation ends at once, unless the old document's process is holding it.
        if timed_out and connection.frames.is_navigating():
            raise PageError(f"{sanitize_url(url)} could not be loaded: {_UNRESPONSIVE}") from None
        raise _create_error(error, sanitize_url(url), timeout_ms) from None


async def _terminate_blocking_script(connection: PageConnection) -> None:
    """Chromium cannot leave a document that never yields."""
    if main := connection.frames.main:
        with suppress(TimeoutError, DocumentGoneError):
            try:
                await connection.sync(main, connection.now() + _PING_TIMEOUT_MS, immediate=True)
            except TimeoutError:
                deadline = connection.now() + _PING_TIMEOUT_MS
                await connection.send(main.session, "Runtime.terminateExecution", {}, deadline)


async def _wait_for_failed_navigation(connection: PageConnection, *, stop: bool) -> None:
    """The browser's error page comes after the error, and would interrupt the next navigation."""
    deadline, frames = connection.now() + _ERROR_PAGE_TIMEOUT_MS, connection.frames
    if stop and frames.main:
        with suppress(TimeoutError, DocumentGoneError):
            await connection.send(frames.main.session, "Page.stopLoading", {}, deadline)
    await connection.wait_until(lambda: not frames.is_navigating(), deadline)


def _create_error(error: PlaywrightError, url: str, timeout_ms: float) -> HarnessError:
    if isinstance(error, PlaywrightTimeoutError):
        return PageError(f"{url} did not answer within {timeout_ms:.0f} ms.")
    if "invalid URL" in error.message or "ERR_INVALID_URL" in error.message:
        return UsageError(f"{url} is not a valid URL.")
    if "Download is starting" in error.message:
        return DownloadError(f"{url} is a download, not a page.")
    code = re.search(r"net::(\w+)", error.message)
    if code and code[1] in _REASONS:
        return PageError(f"{url} could not be loaded: {_REASONS[code[1]]}")
    cause = code[0] if code else error.message.partition("\n")[0].removeprefix("Page.goto: ")
    return PageError(f"{url} could not be loaded: {cause}.")

"""Throttles a page's network and CPU through CDP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from .._errors import HarnessError, PageError
from .._page.connection import DocumentGoneError, PageConnection


@asynccontextmanager
async def throttle_page(
    connection: PageConnection, latency: float, slowdown: float
) -> AsyncIterator[None]:
    """Add `latency` ms to each request, and slow the CPU by `slowdown`, during the context."""
    if not latency and slowdown == 1:
        yield
        return

    session = await connection.driver.resolve(
        connection.page.context.new_cdp_session(connection.page)
    )

    async def set_throttling(latency: float, rate: float, timeout_ms: float) -> None:
        deadline = connection.now() + timeout_ms
        unlimited_bandwidth = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        await connection.send(session, "Network.enable", {}, deadline)
        await connection.send(
            session,
            "Network.emulateNetworkConditions",
            {"latency": latency, **unlimited_bandwidth},
            deadline,
        )
        await connection.send(session, "Emulation.setCPUThrottlingRate", {"rate": rate}, deadline)

    try:
        await set_throttling(latency, slowdown, 10_000)
    except TimeoutError, DocumentGoneError:
        raise PageError("Cannot throttle the page: it is unresponsive.") from None
    try:
        yield
    finally:
        with suppress(TimeoutError, DocumentGoneError, HarnessError):
            await set_throttling(0, 1, 1000)
            await connection.driver.resolve(session.detach())

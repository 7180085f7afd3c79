import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from ..._errors import PageError
from ..settings import AsJson, HeuristicName, Settings, Url
from ..targets import resolve_target
lazy from ..event_log import EventLog
lazy from ..session import open_observer


def watch(
    settings: Settings,
    url: Url,
    as_json: AsJson = False,
    heuristic: HeuristicName = "auto",
    duration: Annotated[
        int | None, typer.Option("--for", min=1, metavar="MS", help="Stop after this long.")
    ] = None,
) -> None:
    """Show registrations, holds and calls as they happen, until Ctrl-C.

    With --headed you can use the page meanwhile. With --json, each line is one event.
    """
    with suppress(KeyboardInterrupt):
        asyncio.run(_watch_page(settings, resolve_target(url), as_json, heuristic, duration))


async def _watch_page(
    settings: Settings, url: str, as_json: bool, heuristic: str, duration: int | None
) -> None:
    async with open_observer(settings, url, heuristic=heuristic) as observer:
        log = EventLog(as_json=as_json, verbose=settings.verbose)
        changed = asyncio.Event()
        observer.on("event", log.print_event)
        observer.on("toolchange", lambda _: changed.set())
        observer.on("disconnect", lambda _: changed.set())
        try:
            async with asyncio.timeout(duration and duration / 1000):
                snapshot = await observer.goto(url)
                while True:
                    changed.clear()
                    log.print_snapshot(snapshot)
                    await changed.wait()
                    snapshot = await observer.snapshot()
        except TimeoutError:
            pass
        except PageError:
            # Closing the window is one way to stop watching.
            if not (settings.headed and observer.page.is_closed()):
                raise

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import Annotated

import typer

from ..._errors import HarnessError, UsageError
from ..._utils.files import check_writable
from ..._utils.text import escape_controls
from ..._utils.urls import get_origin, is_http_url, parse_url, sanitize_url
from ..settings import HeuristicName, RecordValues, ReportPath, Settings, Url
from ..targets import get_file_paths, resolve_target
lazy from ..._mcp_server import stdio
lazy from ...async_api import ContextObserver, Observer
lazy from ...lab import write_timeline
lazy from ..session import open_observer_with_popups

_log = logging.getLogger(__name__)


def serve(
    settings: Settings,
    url: Url,
    heuristic: HeuristicName = "auto",
    cross_origin: Annotated[
        bool, typer.Option("--cross-origin", help="Also offer the tools of cross-origin frames.")
    ] = False,
    confirm_timeout: Annotated[
        int,
        typer.Option(min=0, metavar="MS", help="How long a form or call waits to be confirmed."),
    ] = 300_000,
    static_tools: Annotated[
        bool,
        typer.Option("--static-tools", help="Offer three fixed tools, for clients that list once."),
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Another origin that navigate may open. Repeatable."),
    ] = None,
    report: ReportPath = None,
    record_values: RecordValues = False,
) -> None:
    """Offer a page's tools to any agent, as an MCP server on stdin and stdout."""
    target = resolve_target(url)
    allowed_origins = [_parse_origin(origin) for origin in allow_origin or ()]
    if allowed_origins and not static_tools:
        raise UsageError("--allow-origin applies to the navigate tool of --static-tools.")
    if report:
        check_writable(report, get_file_paths([target]))
    if not find_spec("mcp"):
        raise UsageError("serve needs the MCP SDK: pip install 'webmcp-harness[mcp]'")

    @asynccontextmanager
    async def open_served_page() -> AsyncIterator[tuple[Observer, ContextObserver | None]]:
        async with open_observer_with_popups(
            settings, target, heuristic=heuristic, record=bool(report)
        ) as (observer, context_observer):
            try:
                yield observer, context_observer
            finally:
                try:
                    if report:
                        write_timeline(observer.trace, report, record_values)
                except HarnessError as error:
                    _log.error("%s", error)

    _configure_logging()
    asyncio.run(
        stdio.serve(
            open_served_page,
            target,
            cross_origin=cross_origin,
            confirm_timeout=confirm_timeout,
            static_tools=static_tools,
            allowed_origins=allowed_origins,
        )
    )


def _parse_origin(text: str) -> str:
    parsed = parse_url(text)
    if not (parsed and is_http_url(text) and parsed.pathname == "/" and "*" not in parsed.host):
        raise UsageError(
            f"--allow-origin takes an origin such as https://example.com, not {sanitize_url(text)}."
        )
    return get_origin(text)


def _configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_EscapingFormatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger(stdio.__package__).setLevel(logging.INFO)


class _EscapingFormatter(logging.Formatter):
    """Escapes control characters, because a message can contain text from the page."""

    def format(self, record: logging.LogRecord) -> str:
        return f"{record.levelname.capitalize()}: {escape_controls(super().format(record))}"

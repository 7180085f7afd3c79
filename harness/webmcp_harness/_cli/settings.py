"""The options that the commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from typer import Argument, Option

from .config_file import apply_config_file
from .site_access import AccessSettings, SiteAccess
lazy from .._audit.write_policy import WritePolicy
lazy from .._heuristics.registry import create_heuristic
lazy from .._observer.options import FAST_FORWARD_MS

Url = Annotated[
    str, Argument(metavar="URL", help="A URL, a host such as localhost:3000, or an HTML file.")
]
AsJson = Annotated[bool, Option("--json", help="Print only JSON on stdout.")]
ReportPath = Annotated[
    Path | None, Option(metavar="FILE", help="Write an HTML report with timelines.")
]
RecordValues = Annotated[
    bool, Option("--record-values", help="Keep arguments, results and messages in what is written.")
]
_PAGE_OPTIONS = (
    *("engine", "legacy", "draft", "accept_dialogs", "no_sandbox", "ignore_https_errors"),
    *("viewport", "storage_state", "config"),
)
"""The options that affect how a page loads, and cannot hold a secret."""


def _validate_heuristic(name: str) -> str:
    """Reject an unknown `name` before a browser starts."""
    if name != "auto":
        create_heuristic(name)
    return name


def _validate_allow_writes(entries: list[str] | None) -> list[str] | None:
    if entries:
        WritePolicy(entries)
    return entries


AllowWrites = Annotated[
    list[str] | None,
    Option(
        metavar="'[METHOD] GLOB'",
        callback=_validate_allow_writes,
        help="Do not block the writes that match. Repeatable.",
    ),
]
HeuristicName = Annotated[
    str,
    Option(
        "--heuristic",
        metavar="NAME",
        callback=_validate_heuristic,
        help="The heuristic that decides when tools are stable.",
    ),
]


@dataclasses.dataclass(frozen=True)
class Settings:
    timeout: Annotated[
        int, Option(min=0, metavar="MS", help="The deadline of each load or call; 0 for none.")
    ] = 30_000
    hold_timeout: Annotated[
        int, Option(min=0, metavar="MS", help="How long the page may hold its tools unstable.")
    ] = 10_000
    fast_forward: Annotated[
        int | None,
        Option(
            min=0,
            metavar="MS",
            help="How far `auto` may advance the page's clock to run its timers. "
            "Default: 10000 for observe, check and audit, else 0.",
        ),
    ] = None
    ignore_url: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Do not wait for requests that match. Repeatable."),
    ] = None
    verbose: Annotated[
        bool, Option("--verbose", help="Also list ignored work that cannot register a tool.")
    ] = False
    engine: Annotated[
        Literal["polyfill", "native"], Option(help="What provides document.modelContext.")
    ] = "polyfill"
    legacy: Annotated[
        bool, Option("--legacy", help="Also provide the retired navigator.modelContext.")
    ] = False
    draft: Annotated[
        bool, Option("--draft", help="Also provide the draft specification's window.toolManager.")
    ] = False
    accept_dialogs: Annotated[
        bool, Option("--accept-dialogs", help="Accept confirm() and prompt(), not dismiss them.")
    ] = False
    headed: Annotated[bool, Option("--headed", help="Show the browser.")] = False
    browser: Annotated[
        str | None, Option(metavar="PATH", help="The browser to run. Also WEBMCP_BROWSER.")
    ] = None
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Turn off Chromium's sandbox, for trusted pages only.")
    ] = False
    connect: Annotated[
        str | None, Option(metavar="URL", help="Use a Playwright server (ws://) or CDP (http://).")
    ] = None
    reuse_context: Annotated[
        bool, Option("--reuse-context", help="With --connect, use the browser's own session.")
    ] = False
    storage_state: Annotated[
        Path | None, Option(metavar="FILE", help="Cookies and storage saved by Playwright.")
    ] = None
    header: Annotated[
        list[str] | None,
        Option(metavar="'NAME: VALUE'", help="Sent to the URL's origin only. Repeat, or @FILE."),
    ] = None
    auth: Annotated[
        str | None,
        Option(metavar="USER:PASSWORD", help="Basic auth for the URL's origin only, or @FILE."),
    ] = None
    proxy: Annotated[
        str | None, Option(metavar="URL", help="An http, https or socks5 proxy for the page.")
    ] = None
    ignore_https_errors: Annotated[
        bool, Option("--ignore-https-errors", help="Trust any certificate, self-signed included.")
    ] = False
    viewport: Annotated[
        str | None, Option(metavar="WIDTHxHEIGHT", help="The page's size. 1280x720 unless set.")
    ] = None
    config: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            callback=apply_config_file,
            is_eager=True,
            help="A TOML file with defaults for options. ./webmcp.toml unless set.",
        ),
    ] = None

    @functools.cached_property
    def access(self) -> SiteAccess:
        """Cached, because `@FILE` may be a pipe that can be read only once."""
        return SiteAccess(AccessSettings(*(getattr(self, name) for name in AccessSettings._fields)))

    def format_page_options(self) -> list[str]:
        """Return the arguments with which another command would load a page in the same way."""
        return [
            f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
            for name in _PAGE_OPTIONS
            if (value := getattr(self, name)) != getattr(Settings, name)
        ]

    def enable_fast_forward(self) -> Self:
        """Return settings that fast-forward by default, for a command that discards its page.

        A reused context is excluded: its storage outlives the page and belongs to the user.
        """
        if self.fast_forward is not None or self.reuse_context:
            return self
        return dataclasses.replace(self, fast_forward=FAST_FORWARD_MS)


def add_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each dataclass parameter of `command` with one option per field."""
    own = dict(inspect.signature(command).parameters)
    groups: dict[str, Any] = {
        name: own.pop(name).annotation
        for name in list(own)
        if dataclasses.is_dataclass(own[name].annotation)
    }
    if not groups:
        return command
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run_command(**values: Any) -> None:
        instances = {
            name: group(**{field: values.pop(field) for field in fields[name]})
            for name, group in groups.items()
        }
        command(**instances, **values)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for members in (own, *fields.values())
        for parameter in members.values()
    ]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command

"""A status line on stderr that shows what is being awaited."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.spinner import Spinner
lazy from rich.text import Text

from .._utils.text import format_single_line
lazy from .._models import CallEvent
lazy from ..async_api import Observer


@contextmanager
def show_status_line(observer: Observer, initial_status: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return

    spinner = Spinner("dots")
    console = Console(stderr=True)

    def set_status(message: str) -> None:
        line = Text(format_single_line(message), "dim")
        line.truncate(console.width - 3, overflow="ellipsis")
        spinner.update(text=line)

    def on_waiting(blockers: list[str]) -> None:
        set_status(f"Waiting for {', '.join(blockers)}")

    def on_progress(event: CallEvent) -> None:
        progress = f" {event.progress:g}" if event.progress is not None else ""
        total = f" of {event.total:g}" if event.total else ""
        set_status(f"{event.tool_name}{progress}{total} {event.message or ''}")

    set_status(initial_status)
    observer.on("waiting", on_waiting)
    observer.on("toolprogress", on_progress)
    try:
        with Live(spinner, console=console, transient=True, redirect_stdout=False):
            yield
    finally:
        observer.off("waiting", on_waiting)
        observer.off("toolprogress", on_progress)

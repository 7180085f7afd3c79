"""A progress bar on stderr."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def show_progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a bar of `total` items, and provide the function that counts one as done."""
    with Progress(
        *(BarColumn(24), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn(label, style="dim")),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,  # Rendering delays the timestamps of a recording.
        disable=not sys.stderr.isatty(),
    ) as progress:
        task = progress.add_task("", total=total)
        yield lambda: progress.advance(task)


def track_progress[T](label: str, items: Sequence[T]) -> Iterator[T]:
    """Yield each of `items` while a bar counts them."""
    with show_progress(label, len(items)) as advance:
        for item in items:
            yield item
            advance()

"""Saves a failed test's trace and timeline beside Playwright's artifacts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .._errors import HarnessError

if TYPE_CHECKING:
    from .._observer.facade import ObserverBase

OBSERVERS_KEY: pytest.StashKey[tuple[Callable[[], Sequence[ObserverBase]], Path]] = (
    pytest.StashKey()
)
"""A function that returns a test's observers, and the test's output directory."""


def save_artifacts(item: pytest.Item, report: pytest.TestReport) -> None:
    get_observers, output_directory = item.stash[OBSERVERS_KEY]
    for index, observer in enumerate(get_observers()):
        _save_page_artifacts(
            item, report, observer, output_directory, f"-{index + 1}" if index else ""
        )


def _save_page_artifacts(
    item: pytest.Item,
    report: pytest.TestReport,
    observer: ObserverBase,
    output_directory: Path,
    suffix: str,
) -> None:
    from ..lab import write_timeline

    paths = {
        "trace": output_directory / f"webmcp-trace{suffix}.jsonl",
        "timeline": output_directory / f"webmcp-timeline{suffix}.html",
    }
    try:
        trace = observer.trace
        output_directory.mkdir(parents=True, exist_ok=True)
        trace.save(paths["trace"], values=False)
        write_timeline(trace, paths["timeline"])
    except (HarnessError, OSError) as error:
        # An exception in this hook would abort the whole run.
        report.sections.append(("WebMCP", f"No trace was saved: {error}"))
        return
    listing = "\n".join(f"{kind}: {path}" for kind, path in paths.items())
    report.sections.append(("WebMCP", listing))
    item.user_properties += ((f"webmcp_{kind}", str(path)) for kind, path in paths.items())

"""Records the lab's bundled corpus. Run it on an idle machine: the traces keep its timings."""

import argparse
import asyncio
import io
import sys
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from benchmarks.__main__ import parse_count
from benchmarks.apps import PRODUCTION_APPS
from benchmarks.cache import CACHE_DIRECTORY
from benchmarks.lab_pages import serve_pages
from webmcp_fixtures import generated
from webmcp_harness import lab
from webmcp_harness._cli.compare.recording import PageRecorder
from webmcp_harness._cli.settings import Settings
from webmcp_harness._lab.corpus import CORPUS_PATH

_SEED = 2027
"""No other benchmark or test uses it, so `auto` is not tuned on these pages."""
_WATCH_MS = 5000
_MAX_SIZE_BYTES = 5_000_000
_REPOSITORY = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    parser.add_argument(
        "--count", type=parse_count, default=60, help="generated pages (default: %(default)s)"
    )
    parser.add_argument(
        "--jobs", type=parse_count, default=6, help="pages at once (default: %(default)s)"
    )
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as directory,
        serve_pages(PRODUCTION_APPS, _SEED, arguments.count, samples=True) as pages,
    ):
        recorder = PageRecorder(
            settings=Settings(no_sandbox=True),
            watch=_WATCH_MS,
            job_count=arguments.jobs,
            output_directory=Path(directory),
        )
        traces = asyncio.run(recorder.record_pages(pages))
        errors = list(_find_errors(lab.compare(traces, ["load"]), arguments.count))
        if recorder.exit_code or errors:
            sys.exit("\n".join([*errors, "The corpus is unchanged."]))
        _write_archive([Path(trace.path) for trace in traces if trace.path])
    print(f"Wrote {len(traces)} traces, {CORPUS_PATH.stat().st_size:,} bytes.")


def _find_errors(comparison: lab.Comparison, generated_count: int) -> Iterator[str]:
    """Compare each page's last recorded tools with those that its source registers."""
    expected_tools = {
        app.name: (app.route_change or app).expected_tools for app in PRODUCTION_APPS
    } | {
        page.path: page.tools
        for generate in (generated.generate, generated.generate_interactive)
        for page in generate(_SEED, generated_count)
    }
    for page, run in {run.page: run for run in comparison.runs}.items():
        if page in expected_tools and set(run.tools) != expected_tools[page]:
            yield f"{run.title} has {run.tools}, expected {sorted(expected_tools[page])}."


def _write_archive(files: Sequence[Path]) -> None:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", preset=9) as archive:
        for file in files:
            content = _remove_local_paths(file.read_text()).encode()
            member = tarfile.TarInfo(file.name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    if buffer.tell() > _MAX_SIZE_BYTES:
        sys.exit(f"The corpus has {buffer.tell():,} bytes, over the limit of {_MAX_SIZE_BYTES:,}.")
    CORPUS_PATH.write_bytes(buffer.getvalue())


def _remove_local_paths(text: str) -> str:
    """A development server puts the paths of its source files in stack traces."""
    for directory in CACHE_DIRECTORY, _REPOSITORY, Path.home(), Path(gettempdir()):
        text = text.replace(f"{directory}/", "/local/")
    return text


if __name__ == "__main__":
    main()

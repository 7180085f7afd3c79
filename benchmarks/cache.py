"""The cache of builds and traces. Checkouts can share one through `WEBMCP_BENCHMARK_CACHE`."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

CACHE_DIRECTORY = Path(
    os.environ.get("WEBMCP_BENCHMARK_CACHE") or Path(__file__).parents[1] / ".cache" / "benchmarks"
).resolve()


def get_or_build(prefix: Path, sources: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """Return the directory `prefix`-DIGEST, where DIGEST is a hash of `sources`.

    Calls `build` with the empty directory, unless an earlier call has completed it.
    """
    directory = prefix.with_name(f"{prefix.name}-{_hash_sources(sources)}")
    marker = directory / ".complete"
    with FileLock(f"{directory}.lock"):
        if not marker.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            build(directory)
            marker.touch()
    return directory


def _hash_sources(sources: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        for path in (source, *sorted(source.rglob("*"))):
            relative_path = path.relative_to(source.parent)
            if path.is_file() and "node_modules" not in relative_path.parts:
                digest.update(relative_path.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:12]

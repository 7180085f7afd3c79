"""The recorded traces that ship with the package. `python -m benchmarks.corpus` writes them."""

import tarfile
from pathlib import Path

from .._trace.file import Trace

CORPUS_PATH = Path(__file__).with_name("corpus.tar.xz")


def load_corpus() -> list[Trace]:
    """Return the bundled traces: production apps, sample sites and generated pages."""
    with tarfile.open(CORPUS_PATH) as archive:
        return [
            Trace.parse(file.read(), f"corpus/{member.name}")
            for member in archive
            if (file := archive.extractfile(member))
        ]

"""Loads a custom heuristic from a file or an entry point."""

import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
lazy from importlib.metadata import EntryPoints, entry_points
lazy from traceback import extract_tb

from .._errors import UsageError


def describe_error(error: BaseException) -> str:
    """Format `error` in one line, with its innermost location outside this package."""
    package_directory = str(Path(__file__).parents[1])
    frames = [
        frame
        for frame in extract_tb(error.__traceback__)
        if not frame.filename.startswith((package_directory, "<"))
    ]
    location = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{location}"


def load_from_file(file: str, name: str) -> object:
    """Import `file` and return its attribute `name`. Raises `UsageError` on failure."""
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise UsageError(f"There is no file {file}.")
    try:
        module = _import_file(path, path.stat().st_mtime_ns)
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot load {file}: {describe_error(error)}.") from error
    if not hasattr(module, name):
        raise UsageError(f"{file} defines no {name}.")
    return getattr(module, name)


def get_entry_points() -> EntryPoints:
    """Return the heuristics that installed packages provide."""
    return entry_points(group="webmcp_harness.heuristics")


def load_entry_point(name: str) -> object:
    """Load the entry point `name`. Raises `UsageError` on failure."""
    try:
        return get_entry_points()[name].load()
    except Exception as error:
        raise UsageError(f"Cannot load the heuristic {name}: {describe_error(error)}.") from error


@cache
def _import_file(path: Path, modified_ns: int) -> ModuleType:
    spec = spec_from_file_location(f"webmcp_heuristic_{abs(hash((path, modified_ns)))}", path)
    assert spec and spec.loader
    # `dataclass` looks the module up in `sys.modules` while the module is executing.
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

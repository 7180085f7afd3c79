"""Reads and writes files, raising `UsageError` with the cause where that fails."""

import json
import os
import shutil
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from .._errors import UsageError

AnyPath = str | PathLike[str]


def read_lines(path: Path) -> dict[int, str]:
    """Return the stripped lines of `path` by line number, without blank lines and `#` comments."""
    numbered = enumerate(map(str.strip, read_text(path).splitlines()), start=1)
    return {number: line for number, line in numbered if line and not line.startswith("#")}


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text: save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None


def read_bytes(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def create_directory(path: Path) -> None:
    try:
        path.expanduser().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create the directory {path}: {error.strerror}.") from None


def write_file(path: AnyPath, chunks: Iterable[str]) -> None:
    """Write `chunks` to `path`, creating its directory. Lone surrogates are written as escapes."""
    target = Path(path).expanduser()
    create_directory(target.parent)
    try:
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines(chunks)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def replace_file(path: Path, text: str) -> None:
    """Replace the content of `path` with `text` atomically."""
    target = path.expanduser().resolve()
    temporary_path = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        write_file(temporary_path, [text])
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if temporary_path.exists():
            temporary_path.unlink()


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Fail before a long run if `path` cannot be written, or is one of the run's `inputs`."""
    target = path.expanduser().resolve()
    if any(target == input_path.expanduser().resolve() for input_path in inputs):
        raise UsageError(f"Writing {path} would overwrite a file that this run reads.")
    ancestor = next(parent for parent in (*target.parents, target) if parent.exists())
    if target.is_dir():
        raise UsageError(f"Cannot write {path}: it is a directory.")
    if not (ancestor.is_dir() and os.access(target if target.exists() else ancestor, os.W_OK)):
        raise UsageError(f"Cannot write {path}: {ancestor} is not a writable directory.")

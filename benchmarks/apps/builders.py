"""Installs and builds the apps in the cache directory, so that the checkout stays clean."""

import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cache import CACHE_DIRECTORY, get_or_build

_SOURCES = Path(__file__).resolve().parent
_PRODUCTION_SOURCES = _SOURCES / "production"
_NPM_INSTALL = ("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
NO_TELEMETRY = {"NEXT_TELEMETRY_DISABLED": "1", "SENTRY_CLI_NO_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


def build_framework_app(name: str) -> Path:
    """Return the static build of `name`: react, vue or angular."""

    def build(output_directory: Path) -> None:
        with _copy_to_temporary_directory(_SOURCES / "npm") as directory:
            _run_command(directory, *_NPM_INSTALL)
            _run_command(directory, "npm", "run", "build", "--", output_directory)

    return get_or_build(CACHE_DIRECTORY / "npm", [_SOURCES / "npm"], build) / name


def build_jupyterlite() -> Path:
    def build(output_directory: Path) -> None:
        with _copy_to_temporary_directory(_SOURCES / "jupyterlite") as directory:
            venv.create(directory / ".venv", with_pip=True)
            programs = directory / ".venv" / "bin"
            _run_command(directory, programs / "pip", "install", "-qr", "requirements.txt")
            options = "--no-sourcemaps", "--output-dir", output_directory
            _run_command(directory, programs / "jupyter-lite", "build", *options)

    return get_or_build(CACHE_DIRECTORY / "jupyterlite", [_SOURCES / "jupyterlite"], build)


def install_production_packages() -> Path:
    """Return the directory with node_modules. Node resolves packages from its subdirectories."""
    return install_packages("production")


def install_packages(name: str) -> Path:
    """Install the npm packages of the source directory `name`, and return their directory."""
    files = [_SOURCES / name / file for file in ("package.json", "package-lock.json", ".npmrc")]

    def install(directory: Path) -> None:
        for file in files:
            file.copy_into(directory)
        _run_command(directory, *_NPM_INSTALL)

    return get_or_build(CACHE_DIRECTORY / name, files, install)


def build_production_app(layers: Sequence[str], command: Sequence[str] = ()) -> Path:
    """Copy the source directories `layers` over each other, and run `command` in the result."""
    shared_directory = _PRODUCTION_SOURCES / "shared"
    layer_directories = [_PRODUCTION_SOURCES / layer for layer in layers]

    def build(directory: Path) -> None:
        shared_directory.copy_into(directory)
        for layer_directory in layer_directories:
            shutil.copytree(layer_directory, directory, dirs_exist_ok=True)
        if command:
            _run_command(directory, *command)

    prefix = install_production_packages() / f"{layers[-1]}-{'build' if command else 'source'}"
    return get_or_build(prefix, [shared_directory, *layer_directories], build)


@contextmanager
def _copy_to_temporary_directory(source: Path) -> Iterator[Path]:
    with TemporaryDirectory() as name:
        ignore = shutil.ignore_patterns("node_modules")
        yield shutil.copytree(source, Path(name, source.name), ignore=ignore)


def _run_command(directory: Path, *command: str | Path) -> None:
    # stdout is reserved for the benchmark's tables.
    environment = os.environ | NO_TELEMETRY
    subprocess.run(command, cwd=directory, env=environment, stdout=sys.stderr, check=True)

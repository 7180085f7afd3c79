"""Parses the arguments of `compare`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..._errors import UsageError
from ..._heuristics.loader import load_from_file
from ..._lab.actions import Action, Call, Click, Fill
from ..._lab.agent import Agent, get_agent_name, validate_agent
from ..._utils.files import check_writable
from ..call_arguments import parse_calls
from ..targets import get_file_paths, resolve_target

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def partition_targets(targets: list[str], report: Path | None) -> tuple[list[str], list[Path]]:
    """Split `targets` into URLs and trace files, none of which `report` may overwrite."""
    urls: list[str] = []
    files: list[Path] = []
    for target in targets:
        if trace_files := _find_trace_files(target):
            files += trace_files
        else:
            urls.append(resolve_target(target))
    if report:
        check_writable(report, files + get_file_paths(urls))
    return urls, files


def parse_actions(
    option_order: Iterable[str],
    calls: Iterable[str],
    clicks: Iterable[str],
    fills: Iterable[tuple[str, str]],
) -> list[Action]:
    """Merge the values of the action options, whose names are in `option_order` as typed."""
    actions: dict[str, Iterator[Action]] = {
        "call": map(_parse_call, calls),
        "click": map(Click, clicks),
        "fill": (Fill(selector, text) for selector, text in fills),
    }
    return [next(actions[name]) for name in option_order if name in actions]


def load_agents(specs: Sequence[str]) -> list[Agent]:
    """Import the function of each `FILE:FUNCTION` in `specs`."""
    agents = []
    for spec in dict.fromkeys(specs):
        file, _, name = spec.rpartition(":")
        if not (file.endswith(".py") and name.isidentifier()):
            raise UsageError(f"--agent takes FILE.py:FUNCTION, not {spec}.")
        agents.append(validate_agent(load_from_file(file, name)))
    names = list(map(get_agent_name, agents))
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"Two agent functions are named {duplicates[0]}: rename one.")
    return agents


def _parse_call(argument: str) -> Call:
    if not argument.strip():
        raise UsageError("--call needs a tool's name.")
    parts = re.split(r"(?<=[\w.-])[\s=]+(?=[{@])", argument.strip(), maxsplit=1)
    return Call(*parse_calls(parts)[0])


def _find_trace_files(target: str) -> list[Path]:
    try:
        path = Path(target).expanduser()
        is_directory, is_file = path.is_dir(), path.exists()
    except OSError, RuntimeError:
        return []
    if not target or "://" in target or path.suffix.lower() in _PAGE_SUFFIXES:
        return []
    if not is_directory:
        return [path] if is_file or path.suffix == ".jsonl" else []
    traces = sorted(path.glob("*.jsonl"))
    if not traces and not (path / "index.html").exists():
        raise UsageError(f"The directory {target} has no .jsonl traces and no index.html.")
    return traces

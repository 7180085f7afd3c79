"""Assigns unique names that MCP and the common model APIs all accept."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count

Key = tuple[str, str]
"""A scope, such as a frame ID, and the original name."""

_MAX_LENGTH = 64


def sanitize_tool_name(name: str) -> str:
    """Return a name that matches `[A-Za-z_][A-Za-z0-9_-]{0,63}`."""
    return re.sub(r"^(?![A-Za-z_])", "_", re.sub(r"[^A-Za-z0-9_-]", "_", name))[:_MAX_LENGTH]


def sanitize_parameter_name(name: str) -> str:
    """Return a name that matches `[A-Za-z0-9_.-]{1,64}`."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:_MAX_LENGTH] or "_"


def assign_names(
    keys: Sequence[Key],
    previous_names: Mapping[Key, str],
    reserved_names: Collection[str] = (),
    sanitize_name: Callable[[str], str] = sanitize_tool_name,
) -> dict[Key, str]:
    """Return a valid, unique name for each of `keys`, other than those in `reserved_names`.

    A key in `previous_names` keeps its name, and other conflicts are resolved in the order of
    `keys`.
    """
    names = {
        key: previous_names[key]
        for key in keys
        if key in previous_names and previous_names[key] not in reserved_names
    }
    used_names = {*names.values(), *reserved_names}
    # Assign exact names first, so that a generated name never displaces one.
    for key in keys:
        if key not in names and key[1] not in used_names and key[1] == sanitize_name(key[1]):
            names[key] = key[1]
            used_names.add(key[1])
    candidates_by_stem: dict[str, Iterator[str]] = {}
    for key in keys:
        if key not in names:
            stem = sanitize_name(key[1])
            candidates = candidates_by_stem.setdefault(stem, _generate_candidates(stem))
            names[key] = next(name for name in candidates if name not in used_names)
            used_names.add(names[key])
    return names


def _generate_candidates(stem: str) -> Iterator[str]:
    yield stem
    for number in count(2):
        suffix = f"_{number}"
        yield stem[: _MAX_LENGTH - len(suffix)] + suffix

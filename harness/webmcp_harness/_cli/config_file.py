"""Reads `webmcp.toml`, whose keys are the long names of options."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
lazy import tomllib

import typer

from .._errors import UsageError
from .._utils.files import read_text
from .._utils.text import format_suggestion

_DEFAULT_PATH = Path("webmcp.toml")
_URLS_KEY = "pages"
"""Holds the `URL...` arguments of a command."""


def apply_config_file(context: typer.Context, path: Path | None) -> Path | None:
    """Make the values in the file at `path` the defaults of the command of `context`."""
    if path or _DEFAULT_PATH.exists():
        context.default_map = _ConfigFile(path or _DEFAULT_PATH, context).get_defaults()
    return path


class _ConfigFile:
    def __init__(self, path: Path, context: typer.Context) -> None:
        self._path, self._context = path, context
        self._text = read_text(path)
        commands = context.find_root().command.commands  # type: ignore[attr-defined]
        self._options = {name: _get_options(command) for name, command in commands.items()}

    def get_defaults(self) -> dict[str, Any]:
        """Return values by parameter name. A command's table overrides the top level."""
        command = str(self._context.info_name)
        defaults = {}
        for table, key, value in sorted(self._iter_entries(), key=lambda entry: bool(entry[0])):
            option = self._options[command].get(key.replace("_", "-"))
            if option and table in ((), (command,)):
                defaults[option.name] = self._convert_value(option, (*table, key), value)
        return defaults

    def _iter_entries(self) -> Iterator[tuple[tuple[str, ...], str, Any]]:
        """Yield the table, key and value of each entry. The keys of every command are checked."""
        try:
            document = tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            line = min(error.lineno, len(self._text.splitlines()))
            raise UsageError(f"{self._path}:{line}: not valid TOML: {error.msg}.") from None
        all_keys = {key for options in self._options.values() for key in options}
        for name, value in document.items():
            if not isinstance(value, dict):
                self._check_key((name,), all_keys, "No command has the option")
                yield (), name, value
                continue
            self._check_key((name,), set(self._options), "There is no command")
            for key, member in value.items():
                self._check_key((name, key), set(self._options[name]), f"{name} has no option")
                yield (name,), key, member

    def _check_key(self, keys: tuple[str, ...], known_keys: set[str], cause: str) -> None:
        if keys[-1].replace("_", "-") not in known_keys:
            self._raise_error(
                keys, f"{cause} {keys[-1]!r}.{format_suggestion(keys[-1], known_keys)}"
            )

    def _convert_value(self, option: Any, keys: tuple[str, ...], value: Any) -> Any:
        is_list = option.multiple or option.nargs == -1
        items = value if is_list and isinstance(value, list) else [value]
        is_flag = getattr(option, "is_flag", False)
        for item in items:
            if is_flag != isinstance(item, bool) or not isinstance(item, str | int | float):
                expected = "true or false" if is_flag else "a string or a number"
                hint = f" For a list of URLs, use {_URLS_KEY}." if keys[-1] == "urls" else ""
                suffix = ", or a list of them" if is_list else ""
                self._raise_error(keys, f"{keys[-1]} must be {expected}{suffix}.{hint}")
        if not is_flag:
            is_path = option.type_descriptor.annotation is Path
            items = [
                str(self._path.parent / Path(str(item)).expanduser() if is_path else item)
                for item in items
            ]
        converted = items if is_list else items[0]
        try:
            option.process_value(self._context, converted)
        except (typer.BadParameter, UsageError) as error:
            self._raise_error(keys, f"{keys[-1]} is not valid: {error}")
        return converted

    def _raise_error(self, keys: tuple[str, ...], cause: str) -> NoReturn:
        raise UsageError(f"{self._path}:{_find_line(self._text, keys)}: {cause}")


def _get_options(command: Any) -> Mapping[str, Any]:
    """Return the parameters of `command` by their keys."""
    options = {
        name.removeprefix("--"): parameter
        for parameter in command.params
        for name in parameter.opts
        if name.startswith("--") and name != "--config"
    }
    for parameter in command.params:
        if parameter.metavar == "URL...":
            options[_URLS_KEY] = parameter
    return options


def _find_line(text: str, keys: tuple[str, ...]) -> int:
    """Return the line on which `keys` is defined.

    `tomllib` keeps no positions, so this finds the longest valid prefix that lacks the key.
    """
    lines, prefix_length = text.split("\n"), 0
    for length in range(1, len(lines) + 1):
        with suppress(tomllib.TOMLDecodeError):
            table = tomllib.loads("\n".join(lines[:length]) + "\n")
            if keys[-1] in (table.get(keys[0], {}) if len(keys) > 1 else table):
                break
            prefix_length = length
    return prefix_length + 1

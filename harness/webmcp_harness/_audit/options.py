"""The settings of an audit."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypedDict

from .._errors import UsageError
from .._utils.urls import mask_url, remove_credentials


class AuditOptions(TypedDict, total=False):
    """The fields of `AuditConfig` that `to_pass_audit` passes on."""

    calls: int
    seed: int
    call_timeout: float
    max_result_length: int
    record_values: bool


@dataclass(frozen=True, kw_only=True)
class AuditConfig:
    tools: Sequence[str] = ()
    """Glob patterns of the tools to call besides the read-only ones."""
    allow_writes: Sequence[str] = ()
    """Entries of the form `[METHOD ]URL_GLOB`."""
    calls: int = 100
    """The most inputs to generate for each tool."""
    seed: int = 0
    call_timeout: float = 10_000
    max_result_length: int = 10_000
    """In characters of JSON."""
    record_values: bool = False
    command_options: Sequence[str] = ()
    """The options that a command needs in order to load the page as this audit did."""

    def __post_init__(self) -> None:
        minimums = {"calls": 0, "seed": 0, "call_timeout": 1, "max_result_length": 1}
        for name, minimum in minimums.items():
            value = getattr(self, name)
            if not (isinstance(value, int | float) and value >= minimum):
                raise UsageError(f"{name} must be a number from {minimum} up, not {value!r}.")

    def format_command(self, command: str, url: str, *arguments: str) -> str:
        """Return a command line for a POSIX shell. `url` is masked unless `record_values`."""
        url = remove_credentials(url) if self.record_values else mask_url(url)
        return shlex.join(["webmcp-observe", command, url, *arguments, *self.command_options])


def create_config(
    tools: Collection[str], allow_writes: Collection[str], options: AuditOptions
) -> AuditConfig:
    if unknown := sorted(options.keys() - AuditOptions.__optional_keys__):
        known = ", ".join(sorted(AuditOptions.__optional_keys__))
        raise UsageError(f"There is no option {unknown[0]} here: choose from {known}.")
    return AuditConfig(tools=sorted(tools), allow_writes=sorted(allow_writes), **options)

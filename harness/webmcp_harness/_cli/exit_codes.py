"""The exit codes of all commands."""

from enum import IntEnum

from .._errors import AmbiguousToolError, CallFailedError, HarnessError, UsageError
lazy from .._models import Snapshot
lazy from .._observer.diagnostics import find_http_failure


class ExitCode(IntEnum):
    SUCCESS = 0
    FAILED = 1
    USAGE = 2
    NO_PAGE = 3
    TIMEOUT = 4
    INTERRUPTED = 130


def get_error_exit_code(error: HarnessError) -> ExitCode:
    if isinstance(error, CallFailedError | AmbiguousToolError):
        return ExitCode.FAILED
    return ExitCode.USAGE if isinstance(error, UsageError) else ExitCode.NO_PAGE


def get_snapshot_exit_code(snapshot: Snapshot) -> ExitCode:
    if find_http_failure(snapshot):
        return ExitCode.NO_PAGE
    return ExitCode.TIMEOUT if snapshot.verdict == "timeout" else ExitCode.SUCCESS

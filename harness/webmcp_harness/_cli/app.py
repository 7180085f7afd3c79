"""The command table and the entry point, which turns errors into messages and exit codes."""

import errno
import gc
import os
import sys
from io import TextIOWrapper
from typing import Annotated, get_args
lazy from importlib.metadata import version

import typer

from .._errors import HarnessError, UsageError
from .._utils.text import escape_controls
from .commands.audit import audit
from .commands.call import call
from .commands.check import check
from .commands.compare import CompareCommand, compare
from .commands.demo import demo
from .commands.observe import observe
from .commands.polyfill import polyfill
from .commands.serve import serve
from .commands.watch import watch
from .exit_codes import ExitCode, get_error_exit_code
from .settings import add_shared_options

_HELP = """List a page's WebMCP tools the moment they are stable, and run them.

With a URL in place of a command, it runs `observe`.
"""
_EPILOG = """\b
Examples:
  webmcp-observe localhost:3000
  webmcp-observe shop.example --json
  webmcp-observe call localhost:3000 search '{"query": "kettle"}'
  webmcp-observe demo

\b
Exit codes:
  0 done   1 a call, check or audit failed   2 wrong usage
  3 no browser or no page   4 timed out, so the list may be partial
"""
_COMMANDS = (observe, call, watch, compare, check, audit, serve, demo, polyfill)
_NO_SPACE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    help=_HELP,
    epilog=_EPILOG,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in _COMMANDS:
    app.command(cls=CompareCommand if _command is compare else None)(add_shared_options(_command))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"webmcp-observe {version('webmcp-harness')}")
        raise typer.Exit


@app.callback()
def _declare_root_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            # Line buffering raises a write error in the command, and not at interpreter exit.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        _run_command(_move_command_first(sys.argv[1:]))
    except HarnessError as error:
        print(f"Error: {escape_controls(str(error))}", file=sys.stderr)
        sys.exit(get_error_exit_code(error))
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)
    finally:
        gc.freeze()  # The collection at exit would make a short run 10% slower.


def _run_command(arguments: list[str]) -> None:
    try:
        app(arguments, prog_name="webmcp-observe")
    except OSError as error:
        # `files` reports errors on every other output.
        if error.errno not in _NO_SPACE_ERRORS or error.filename:
            raise
        # Discard the buffered output, or the flush at exit would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise UsageError(f"Cannot write to standard output: {error.strerror}.") from None


def _move_command_first(arguments: list[str]) -> list[str]:
    """Return `arguments` with the command first. The default command is `observe`."""
    names = {command.__name__ for command in _COMMANDS}
    if not arguments or arguments[0] in {*names, "-h", "--help", "--version"}:
        return arguments
    for index, argument in enumerate(arguments[1:] if arguments[0].startswith("-") else (), 1):
        # In `--engine polyfill`, `polyfill` is the option's value.
        if argument in names and not _takes_value(arguments[index - 1]):
            return [argument, *arguments[:index], *arguments[index + 1 :]]
    return ["observe", *arguments]


def _takes_value(option: str) -> bool:
    annotation = add_shared_options(observe).__annotations__.get(option[2:].replace("-", "_"))
    is_known = option.startswith("--") and annotation is not None
    return is_known and get_args(annotation)[0] is not bool

import asyncio
import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..._errors import PageError
from ..._utils.files import check_writable
from ..call_arguments import parse_calls, parse_object
from ..exit_codes import ExitCode
from ..progress import show_status_line
from ..settings import AllowWrites, AsJson, HeuristicName, RecordValues, ReportPath, Settings, Url
from ..targets import get_file_paths, resolve_target
lazy from ..._models import CallResult
lazy from ..._observer.diagnostics import find_http_failure
lazy from ...async_api import Observer
lazy from ...lab import write_timeline
lazy from ..call_runner import CallRunner
lazy from ..output import print_result
lazy from ..session import open_observer


def call(
    settings: Settings,
    url: Url,
    call_arguments: Annotated[
        list[str],
        typer.Argument(metavar="TOOL [JSON]...", help="Each tool, then its arguments or @FILE."),
    ],
    as_json: AsJson = False,
    heuristic: HeuristicName = "auto",
    submit: Annotated[
        bool, typer.Option("--submit", help="Submit a form that waits for the user.")
    ] = False,
    frame: Annotated[
        str | None, typer.Option(metavar="URL", help="The URL or origin of the tools' frame.")
    ] = None,
    validate: Annotated[bool, typer.Option(help="Check arguments against the schema.")] = True,
    agent_info: Annotated[
        str | None, typer.Option(metavar="JSON", help="Tells the page who is calling.")
    ] = None,
    cancel_after: Annotated[
        int | None, typer.Option(min=0, metavar="MS", help="Cancel a call that takes longer.")
    ] = None,
    block_writes: Annotated[
        bool, typer.Option("--block-writes", help="Stop writes before they reach a server.")
    ] = False,
    allow_writes: AllowWrites = None,
    report: ReportPath = None,
    record_values: RecordValues = False,
) -> None:
    """Run tools in order on one page, stopping at the first failure.

    \b
    Example:
      webmcp-observe call localhost:3000 add_to_cart '{"id": 7}' open_cart
    """
    target, calls = resolve_target(url), parse_calls(call_arguments)
    agent = agent_info and parse_object(agent_info, "contents of --agent-info")
    if report:
        argument_files = [Path(text[1:]) for text in call_arguments if text.startswith("@")]
        check_writable(report, [*get_file_paths([target]), *argument_files])
    results: list[CallResult] = []

    async def run_calls(observer: Observer) -> int:
        with show_status_line(observer, "Loading"):
            snapshot = await observer.goto(target)
        if failure := find_http_failure(snapshot):
            raise PageError(failure.message)
        runner = CallRunner(observer, settings, target, submit=submit, cancel_after=cancel_after)
        async with runner.block_writes(allow_writes or ()) if block_writes else nullcontext():
            for name, arguments in calls:
                with show_status_line(observer, f"Running {name}"):
                    result = await runner.run_call(
                        name, arguments, frame=frame, validate=validate, agent_info=agent
                    )
                results.append(result)
                if not as_json:
                    print_result(result, verbose=settings.verbose)
                if not result.ok:
                    return ExitCode.FAILED
                snapshot = result.snapshot or snapshot
        return ExitCode.TIMEOUT if snapshot.verdict == "timeout" else ExitCode.SUCCESS

    async def run_session() -> int:
        async with open_observer(
            settings, target, heuristic=heuristic, record=bool(report)
        ) as observer:
            exit_code = await run_calls(observer)
            if report:
                write_timeline(observer.trace, report, record_values)
            return exit_code

    try:
        raise typer.Exit(asyncio.run(run_session()))
    finally:
        # Calls that ran have had their effects, so a later failure must not lose their results.
        if as_json and results:
            print(json.dumps([result.to_dict() for result in results], indent=2))

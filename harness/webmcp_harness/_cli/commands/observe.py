import asyncio

import typer

from ..._utils.files import check_writable
from ..exit_codes import get_snapshot_exit_code
from ..progress import show_status_line
from ..settings import AsJson, HeuristicName, RecordValues, ReportPath, Settings, Url
from ..targets import get_file_paths, resolve_target
lazy from ...lab import write_timeline
lazy from ..output import print_snapshot
lazy from ..session import open_observer


def observe(
    settings: Settings,
    url: Url,
    as_json: AsJson = False,
    heuristic: HeuristicName = "auto",
    report: ReportPath = None,
    record_values: RecordValues = False,
) -> None:
    """Wait until a page's tools are stable, then list them."""
    target = resolve_target(url)
    if report:
        check_writable(report, get_file_paths([target]))
    else:
        # A timeline is a measurement, so it is recorded in real time.
        settings = settings.enable_fast_forward()

    async def run_observation() -> int:
        async with open_observer(
            settings, target, heuristic=heuristic, record=bool(report)
        ) as observer:
            with show_status_line(observer, "Loading"):
                snapshot = await observer.goto(target)
            if as_json:
                print(snapshot.to_json(indent=2), flush=True)
            else:
                print_snapshot(snapshot, verbose=settings.verbose)
            if report:
                write_timeline(observer.trace, report, record_values)
        return get_snapshot_exit_code(snapshot)

    raise typer.Exit(asyncio.run(run_observation()))

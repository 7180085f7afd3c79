import asyncio
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

lazy from webmcp_fixtures import app as fixtures_app
lazy from webmcp_fixtures.server import Server

from ..._errors import UsageError
from ..exit_codes import ExitCode
from ..settings import AsJson, RecordValues, ReportPath, Settings
lazy from ... import lab
lazy from ..._heuristics.registry import BUILT_IN, expand_sweeps
lazy from ..._lab.agent import get_agent_name
lazy from ..._lab.scoring import select_reference
lazy from ..compare.inputs import load_agents, parse_actions, partition_targets
lazy from ..compare.pages import describe_generated, describe_samples, describe_urls
lazy from ..compare.progress import track_progress
lazy from ..compare.ranking import print_ranking, print_warning
lazy from ..compare.recording import Condition, PageRecorder

_OPTION_ORDER = "webmcp.option_order"
_RECORDING_OPTIONS = {"agent", "runs", "latency", "cpu_slowdown", "save", "seed", "jobs"}
_DEFAULT_GENERATED_COUNT = 8
_MAX_GENERATED_COUNT = 10_000
_DEFAULT_JOB_COUNT = 8


class CompareCommand(TyperCommand):
    """Keeps the order of the options, which decides the order of the actions."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_OPTION_ORDER] = [parameter.name for parameter in parameters]
        return super().parse_args(ctx, args)


def compare(
    settings: Settings,
    context: typer.Context,
    targets: Annotated[
        list[str] | None,
        Argument(metavar="URL_OR_TRACE...", help="Pages, trace files or directories of traces."),
    ] = None,
    as_json: AsJson = False,
    heuristic: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A heuristic to score; repeat it. Every built-in unless set."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="FILE:FUNCTION", help="Also score this `async def function(page, url)`."),
    ] = None,
    reference: Annotated[
        str | None,
        Option(metavar="NAME", help="The row that the others are tested against. Default: auto."),
    ] = None,
    call: Annotated[
        list[str] | None,
        Option(metavar="'TOOL [JSON]'", help="Also score the wait after this call; repeat it."),
    ] = None,
    click: Annotated[
        list[str] | None,
        Option(metavar="SELECTOR", help="Also score the wait after this click; repeat it."),
    ] = None,
    fill: Annotated[
        list[tuple[str, str]] | None,
        Option(metavar="SELECTOR TEXT", help="Also score the wait after filling this field."),
    ] = None,
    generated: Annotated[
        int | None,
        Option(min=1, max=_MAX_GENERATED_COUNT, metavar="N", help="Record N generated pages."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the generated pages.")] = 0,
    watch: Annotated[
        int, Option(min=0, metavar="MS", help="Record until the page has been quiet this long.")
    ] = 5000,
    runs: Annotated[int, Option(min=1, metavar="N", help="Load each page this often.")] = 1,
    jobs: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help=f"Pages to record at once. Default: {_DEFAULT_JOB_COUNT}, or 1 with an action, "
            "--agent, --cpu-slowdown or --reuse-context.",
        ),
    ] = None,
    latency: Annotated[
        list[int] | None, Option(min=0, metavar="MS", help="Delay each request; repeat to vary.")
    ] = None,
    cpu_slowdown: Annotated[
        list[float] | None, Option(min=1, metavar="N", help="Slow the CPU; repeat to vary.")
    ] = None,
    simulate_signal: Annotated[
        bool, Option("--simulate-signal", help="Replay as if every page sent a stability signal.")
    ] = False,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Write each recording here as a trace.")
    ] = None,
    report: ReportPath = None,
    record_values: RecordValues = False,
) -> None:
    """Record pages once, and score every heuristic on the recordings.

    With no page or trace, it scores the bundled corpus of traces, which needs no browser.

    \b
    Examples:
      webmcp-observe compare --heuristic auto --heuristic custom.py:MyHeuristic
      webmcp-observe compare localhost:3000 --runs 5 --save traces --report lab.html
      webmcp-observe compare localhost:3000 --fill '#search' kettle --click 'text=Buy'
      webmcp-observe compare --generated 30 --agent my_agent.py:open_page
      webmcp-observe compare traces --heuristic tool-quiet:window=50,100,200
    """
    if settings.fast_forward:
        raise UsageError("compare records in real time: omit --fast-forward.")
    option_order = context.meta[_OPTION_ORDER]
    heuristics = expand_sweeps(heuristic or BUILT_IN)
    agents = load_agents(agent or ())
    urls, files = partition_targets(targets or [], report)
    actions = parse_actions(option_order, call or (), click or (), fill or ())
    recording_options = _RECORDING_OPTIONS.intersection(option_order)
    if actions and not urls:
        raise UsageError("--call, --click and --fill apply to recording a page: give its URL.")
    if files and recording_options and not (urls or generated):
        option = min(recording_options).replace("_", "-")
        raise UsageError(f"--{option} applies to recording a page: give its URL.")
    if not files:
        select_reference(
            reference, [*(item.name for item in heuristics), *map(get_agent_name, agents)]
        )

    is_default_set = not (targets or generated)
    records_default_set = is_default_set and bool(recording_options or "watch" in option_order)
    traces = [lab.Trace.load(file) for file in files]
    exit_code = ExitCode.SUCCESS
    if urls or generated or records_default_set:
        # These share state between loads, or need the CPU to themselves.
        is_serial = actions or agents or cpu_slowdown or settings.reuse_context
        recorder = PageRecorder(
            settings=settings,
            watch=watch,
            job_count=jobs or (1 if is_serial else _DEFAULT_JOB_COUNT),
            conditions=[Condition(*pair) for pair in product(latency or [0], cpu_slowdown or [1])]
            * runs,
            agents=agents,
            heuristics=heuristics,
            output_directory=save,
            keep_values=record_values,
        )
        pages = list(describe_urls(urls, actions))
        with ExitStack() as stack:
            if generated or records_default_set:
                base_url = stack.enter_context(Server(fixtures_app)).get_url("")
                bundled = [
                    *(describe_samples(base_url) if records_default_set else ()),
                    *describe_generated(base_url, seed, generated or _DEFAULT_GENERATED_COUNT),
                ]
                # An agent is scored on loads only, and all rows should cover the same runs.
                pages += [page._replace(actions=()) for page in bundled] if agents else bundled
            traces += asyncio.run(recorder.record_pages(pages))
        exit_code = recorder.exit_code
        if not traces:
            raise typer.Exit(exit_code)
    elif is_default_set:
        traces = lab.load_corpus()

    comparison = lab.compare(
        track_progress("Scoring", traces),
        heuristics,
        record_values,
        reference=reference,
        simulate_signal=simulate_signal,
    )
    if as_json:
        print(comparison.to_json(indent=2), flush=True)
    else:
        print_ranking(comparison)
    for warning in comparison.warnings:
        print_warning(warning)
    if report:
        lab.write_report(comparison, report)
    has_errors = any(score.errors for score in comparison.heuristics)
    raise typer.Exit(max(exit_code, ExitCode.FAILED if has_errors else ExitCode.SUCCESS))

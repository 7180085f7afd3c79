import os
from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from ..settings import AllowWrites, Settings
from ..site_options import SiteOptions
lazy from ..._audit.options import AuditConfig
lazy from ..._check.audit_runner import AuditRunner
lazy from ..._check.formats.audit_json import format_audit_json
lazy from ..._check.races import RaceDetector
lazy from ..browser import get_cache_directory
lazy from ..check_output import RunProgress, print_audit_summary
lazy from ..site_run import SiteRun


def audit(
    tools: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Also call these tools, which are not read-only. Repeatable."),
    ] = None,
    allow_writes: AllowWrites = None,
    calls: Annotated[
        int, Option(min=0, metavar="N", help="Inputs to generate for each tool; 0 only lints.")
    ] = 100,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed of the inputs.")] = 0,
    call_timeout: Annotated[
        int, Option(min=1, metavar="MS", help="A call that takes longer has hung.")
    ] = 10_000,
    max_result_length: Annotated[
        int, Option(min=1, metavar="N", help="The limit of a result, in characters of JSON.")
    ] = 10_000,
    races: Annotated[
        bool, Option("--races", help="Load each page again with one request delayed at a time.")
    ] = False,
    race_delay: Annotated[int, Option(min=1, metavar="MS", help="The delay of --races.")] = 1000,
    *,
    options: SiteOptions,
    settings: Settings,
) -> None:
    """Lint a site's tools, and call the read-only ones with generated inputs. Writes are blocked.

    \b
    Example:
      webmcp-observe audit localhost:3000 --crawl --html audit.html
    """
    run = SiteRun("audit", settings, options)
    run.check_output_paths()
    # By default, Hypothesis keeps its caches in the working directory.
    with suppress(RuntimeError):
        os.environ.setdefault(
            "HYPOTHESIS_STORAGE_DIRECTORY", str(get_cache_directory() / "hypothesis")
        )
    config = AuditConfig(
        tools=tools or (),
        allow_writes=allow_writes or (),
        calls=calls,
        seed=seed,
        call_timeout=min(call_timeout, settings.timeout or call_timeout),
        max_result_length=max_result_length,
        record_values=options.record_values,
        command_options=settings.format_page_options(),
    )

    def create_runner(progress: RunProgress, arguments: dict[str, Any]) -> AuditRunner:
        race_detector = RaceDetector(
            open_observer=arguments["open_observer"],
            on_status=progress.set_status,
            config=config,
            heuristic=options.heuristic,
            timeout=settings.timeout,
            delay_ms=race_delay,
            concurrency=options.jobs,
        )
        return AuditRunner(
            **arguments,
            config=config,
            headers=run.settings.access.headers,
            race_detector=race_detector if races else None,
            on_status=progress.set_status,
        )

    report = run.run_pages(create_runner)
    if options.as_json:
        print(format_audit_json(report))
    else:
        print_audit_summary(report)
    run.finish(report)

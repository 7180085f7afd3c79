from pathlib import Path
from typing import Annotated

from typer import Option

from ..._errors import UsageError
from ..settings import Settings
from ..site_options import SiteOptions
lazy from ..._baseline import Baseline
lazy from ..._check import CheckRunner
lazy from ..check_output import print_check_summary
lazy from ..site_run import SiteRun


def check(
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Fail if the tools differ from this file's.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Write the baseline, if every page passes.")
    ] = False,
    *,
    options: SiteOptions,
    settings: Settings,
) -> None:
    """Check a site in CI: fail on broken, missing or changed tools.

    \b
    Example:
      webmcp-observe check / /cart --base-url localhost:3000 --baseline tools.json
    """
    run = SiteRun("check", settings, options)
    if update and not baseline:
        raise UsageError("--update needs --baseline FILE.")
    if baseline and not update and not baseline.expanduser().exists():
        raise UsageError(f"There is no baseline {baseline}: write it with --update.")
    run.check_output_paths(baseline, update=update)
    loaded_baseline = Baseline(baseline, missing_ok=update) if baseline else None
    report = run.run_pages(
        lambda _, arguments: CheckRunner(**arguments, baseline=loaded_baseline, update=update)
    )
    if options.as_json:
        print(report.to_json(indent=2))
    else:
        print_check_summary(report, baseline if update else None)
    run.finish(report)

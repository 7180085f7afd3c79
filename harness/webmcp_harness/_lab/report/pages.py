"""Writes the timeline page and the comparison report."""

from ..._trace import events as ev
from ..._trace.file import Trace
from ..._utils.files import AnyPath
from ..._utils.urls import sanitize_url
from .. import formatting
from ..results import Comparison
from .chart import draw_chart
from .lanes import Lanes
from .markup import create_element, write_page
from .runs import draw_filters, draw_run
from .tables import draw_grid, draw_ranking
from .timeline import Window, draw_timeline


def write_timeline(trace: Trace, path: AnyPath, values: bool = False) -> None:
    """Write `trace` to `path` as an HTML timeline.

    It is redacted as in `Trace.save`. If `values` is true, call arguments and results are kept.
    """
    events = trace.copy_redacted(values).events
    main_documents = (
        event for event in events if isinstance(event, ev.DocumentOpened) and not event.parent
    )
    url = next(
        (document.url for document in main_documents if document.url != "about:blank"),
        "a blank page",
    )
    start_times = (
        event.t for event in events if isinstance(event, ev.WaitStarted | ev.NavigationStarted)
    )
    start, end = next(start_times, 0), events[-1].t if events else 0
    timeline = draw_timeline(Lanes(events), Window(start, end, end))
    write_page(path, f"Timeline of {sanitize_url(url)}", [create_element("div.card", [timeline])])


def write_report(comparison: Comparison, path: AnyPath) -> None:
    """Write `comparison` to `path` as HTML: the ranking, a chart, grids and each run's timeline."""
    body = [
        create_element("p", " ".join(formatting.format_legend(comparison))),
        *(create_element("p.warning", warning) for warning in comparison.warnings),
        create_element("div.card", [draw_ranking(comparison)]),
        create_element("div.card", [draw_chart(comparison.heuristics)]),
    ]
    for title, groups in ("By action", comparison.actions), ("By condition", comparison.conditions):
        if len(groups) > 1:
            body += create_element("h2", title), draw_grid(groups, comparison, is_filter=False)
    body += [
        create_element("h2", "By page"),
        create_element("p", "Each cell counts complete runs. Select one to see that page's runs."),
        draw_grid(comparison.pages, comparison, is_filter=True),
        create_element("h2", "Runs", id="runs"),
        draw_filters(comparison),
        create_element(
            "p",
            "A dot marks when a heuristic listed the tools, and the dashed line the last tool "
            "change. Each segment before a dot is one reason to wait: point at it to read it.",
        ),
        *(draw_run(run, expanded=not index) for index, run in enumerate(comparison.runs)),
    ]
    write_page(path, "When are the tools ready?", body)

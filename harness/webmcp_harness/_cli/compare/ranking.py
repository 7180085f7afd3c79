"""Prints the table of heuristics, best first, and the details of each."""

import sys
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from webmcp_fixtures import generated

from ..._lab import formatting
from ..._utils.text import format_single_line, join_truncated
from ...lab import Comparison, Group, Score
from ..output import format_line, print_lines

_MAX_DETAILED_RUNS = 3
_MAX_LOST_PAGES = 3
_GENERATED_PAGE_HINT = (
    "To open a generated page, run `python -m webmcp_fixtures` and add its path to the URL."
)


def print_ranking(comparison: Comparison) -> None:
    scores = comparison.heuristics
    rows = list(map(formatting.format_cells, scores))
    print_lines(
        *_format_table(formatting.COLUMNS, rows, list(map(_get_color, scores))),
        format_line(),
        *(format_line((sentence, "dim")) for sentence in formatting.format_legend(comparison)),
        *(
            format_line((f"{score.name}: {footnote}", "dim"), indent=2)
            for score in scores
            if (footnote := formatting.format_footnote(score))
        ),
    )
    for groups in comparison.actions, comparison.conditions:
        if len(groups) > 1:
            print_lines(format_line(), *_format_groups(groups))
    _print_section(f"Against {comparison.reference}, by page", _format_tests(scores))
    _print_section("Pages lost", _format_lost_pages(scores))
    if any(page.startswith(generated.ROOT) for score in scores for page in score.lost_pages):
        print_lines(format_line((_GENERATED_PAGE_HINT, "dim")))
    for run in comparison.runs if len(comparison.runs) <= _MAX_DETAILED_RUNS else ():
        details = (
            _format_detail(outcome.heuristic, formatting.format_outcome(outcome))
            for outcome in run.outcomes
            if outcome.status == "early"
        )
        _print_section(run.title, details)


def print_warning(message: str, label: str = "Warning") -> None:
    print(f"{label}: {format_single_line(message)}", file=sys.stderr)


def _get_color(score: Score) -> str:
    if score.errors:
        return "red"
    return "yellow" if score.timeouts else "green" if score.complete == score.runs else ""


def _format_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], colors: Sequence[str]
) -> Iterator[Text]:
    table = [list(map(format_single_line, cells)) for cells in (headings, *rows)]
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*table, strict=True))
    styles = [("bold", "bold"), *(("bold cyan", color) for color in colors)]
    for (name, *cells), (name_style, style) in zip(table, styles, strict=True):
        values = "".join(f"  {cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
        yield format_line((name + " " * (name_width - cell_len(name)), name_style), (values, style))


def _format_groups(groups: Sequence[Group]) -> Iterator[Text]:
    rows = [
        [tallies[0].name, *map(formatting.format_share, tallies)]
        for tallies in zip(*(group.heuristics for group in groups), strict=True)
    ]
    return _format_table(["Complete", *(group.name for group in groups)], rows, [""] * len(rows))


def _format_tests(scores: Sequence[Score]) -> Iterator[Text]:
    for score in scores:
        tests = formatting.describe_tests(score)
        if texts := [f"{conclusion} ({evidence})" for _, conclusion, evidence in tests]:
            yield _format_detail(score.name, "; ".join(texts))


def _format_lost_pages(scores: Sequence[Score]) -> Iterator[Text]:
    for score in scores:
        if score.lost_pages:
            yield _format_detail(score.name, join_truncated(score.lost_pages, _MAX_LOST_PAGES))


def _format_detail(name: str, text: str) -> Text:
    return format_line((name, "cyan"), f": {format_single_line(text)}", indent=2)


def _print_section(title: str, lines: Iterator[Text]) -> None:
    if content := list(lines):
        print_lines(format_line(), format_line((format_single_line(title), "bold")), *content)

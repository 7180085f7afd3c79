"""Draws the ranking, and the grids of heuristics by page, condition or action."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from .. import formatting
from ..results import Comparison, Group, Score, Tally
from .markup import create_element


def draw_ranking(comparison: Comparison) -> Element:
    """Return the table of scores, with the conclusions of each row's paired tests."""
    headings = [create_element("th", column) for column in formatting.COLUMNS]
    headings.append(create_element("th", f"Against {comparison.reference}", colspan=2))
    return _draw_table("table.ranking", headings, map(_draw_score, comparison.heuristics))


def draw_grid(groups: list[Group], comparison: Comparison, *, is_filter: bool) -> Element:
    """Return a row for each of `groups`. If `is_filter`, its cells select that page's runs."""
    headings = [create_element("th")]
    for score in comparison.heuristics:
        headings.append(create_element("th", [create_element("span", score.name)], scope="col"))
    rows = (
        [
            create_element("th", group.name, scope="row"),
            *(_draw_tally(tally, group, is_filter) for tally in group.heuristics),
        ]
        for group in groups
    )
    return create_element("div.card", [_draw_table("table.grid", headings, rows)])


def _draw_table(name: str, headings: list[Element], rows: Iterable[list[Element]]) -> Element:
    head = create_element("thead", [create_element("tr", headings)])
    body = create_element("tbody", (create_element("tr", cells) for cells in rows))
    return create_element(name, [head, body])


def _draw_score(score: Score) -> list[Element]:
    cells = [create_element("td", text) for text in formatting.format_cells(score)]
    cells_by_column = dict(zip(formatting.COLUMNS, cells, strict=True))
    cells_by_column["Heuristic"].append(create_element("small", formatting.format_footnote(score)))
    low, high = score.complete_interval
    cells_by_column["95% CI"].set("style", f"--low:{low:.1%};--high:{high:.1%}")
    if score.timeouts:
        cells_by_column["Timeouts"].set("class", "has-timeouts")
    tests = formatting.describe_tests(score)
    cells += (
        create_element(f"td.test.{test.conclusion}", conclusion, title=evidence)
        for test, conclusion, evidence in tests
    )
    return cells if tests else [*cells, create_element("td", colspan=2)]


def _draw_tally(tally: Tally, group: Group, is_filter: bool) -> Element:
    if not tally.runs:
        return create_element("td")
    lost_count = tally.early + tally.errors
    status = "early" if lost_count else "unfinished" if tally.unfinished else "complete"
    text = formatting.format_share(tally)
    button = create_element("button", text, data_page=group.name, data_heuristic=tally.name)
    return create_element(
        f"td.{status}",
        [button] if is_filter else text,
        title=f"{tally.name}: {tally.early} early, {tally.unfinished} unfinished, "
        f"waited {formatting.format_total_wait(tally)}",
        style=f"--strength:{0.15 + 0.35 * lost_count / tally.runs:.0%}",
    )

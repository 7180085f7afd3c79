"""The comparison report, in Chromium."""

import re
import tarfile
from itertools import combinations

import pytest
from playwright.sync_api import expect

from webmcp_harness import lab
from webmcp_harness._lab.corpus import CORPUS_PATH

GET_BOXES = "(elements) => elements.map((element) => element.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def comparison():
    sweep = "fixed:ms=" + ",".join(map(str, range(25)))
    return lab.compare(lab.load_corpus()[-8:], ["auto", "load", "playwright-mcp", "final", sweep])


@pytest.fixture
def open_report(launch, tmp_path):
    """`open_report(comparison)` returns its page. An error or a request fails the test."""
    path, problems = tmp_path / "report.html", []
    with launch().new_context() as context:

        def open_report(comparison):
            lab.write_report(comparison, path)
            page = context.new_page()
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: problems.append(message.text))
            page.on("request", lambda request: problems.append(request.url))
            page.goto(path.as_uri())
            return page

        yield open_report
    assert problems == [path.as_uri()]


def find_overlaps(locator):
    return [
        (a, b)
        for a, b in combinations(locator.evaluate_all(GET_BOXES), 2)
        if a["left"] < b["right"] and b["left"] < a["right"]
        if a["top"] < b["bottom"] and b["top"] < a["bottom"]
    ]


def test_page_text_is_escaped(open_report, attach, site):
    markup = "</style></title><img src=/hit><script>fetch(`/hit`)<\\/script>"
    url = site.add_page(f"await sleep(300); tool('a', undefined, {{description: '{markup}'}})")
    trace = lab.record(attach(record=True), url, name=markup, watch=300, heuristics=[])
    page = open_report(lab.compare([trace], ["auto", "load"]))
    assert page.locator("body script, img").count() == 0
    assert "<img src=/hit>" in page.locator(".tools i").get_attribute("title")
    assert page.locator(".outcomes .early .label").all_inner_texts() == ["load"]
    assert "waited for" in page.locator(".outcomes .complete .note").inner_text()
    assert page.locator('.outcomes .complete i[title*="timer of 300 ms"]').count()


@pytest.mark.parametrize("width", [800, 1400])
def test_labels_do_not_overlap(open_report, comparison, width):
    page = open_report(comparison)
    page.set_viewport_size({"width": width, "height": 900})
    assert page.locator("svg g text").count() == len(comparison.heuristics)
    for selector in "svg text", ".run[open] :is(.label, .note)", ".run[open] .axis span":
        expect(page.locator(selector).first).to_be_visible()
        assert find_overlaps(page.locator(selector)) == []


def test_filter_shows_the_runs_that_a_heuristic_lost(open_report, comparison):
    page = open_report(comparison)
    page.get_by_label("Lost by").select_option("load")
    expected_titles = [run.title for run in comparison.runs if run.outcomes[1].status == "early"]
    assert 0 < len(expected_titles) < len(comparison.runs)
    assert page.locator(".run:visible summary b").all_inner_texts() == expected_titles


def test_grid_cell_selects_its_page_and_heuristic(open_report, comparison):
    page, name = open_report(comparison), comparison.pages[-1].name
    assert page.locator(".grid button").count() == 8 * len(comparison.heuristics)
    page.locator(f'.grid button[data-page="{name}"][data-heuristic="load"]').click()
    expected_titles = [run.title for run in comparison.runs if run.page == name]
    assert page.locator(".run:visible summary b").all_inner_texts() == expected_titles
    expect(page.locator(".run:visible .selected .label").first).to_have_text("load")


def test_dragging_zooms_to_the_selected_range(open_report, comparison):
    page = open_report(comparison)
    run = page.locator(".run").first
    track = run.locator(".outcomes .track").first
    track.scroll_into_view_if_needed()
    box, line = track.bounding_box(), run.locator(".settled")
    offset = line.bounding_box()["x"] - box["x"]
    page.mouse.move(box["x"] + 1, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 1)
    page.mouse.up()
    zoomed_offset = line.bounding_box()["x"] - box["x"]
    assert zoomed_offset == pytest.approx(2 * offset, rel=0.02, abs=3)
    run.get_by_role("button", name="Whole recording").click()
    assert line.bounding_box()["x"] - box["x"] <= offset


def test_report_with_no_scored_run_opens(open_report):
    expect(open_report(lab.compare([])).locator(".ranking tbody tr")).to_have_count(17)


def test_corpus_is_small_and_has_no_local_path():
    assert CORPUS_PATH.stat().st_size < 5_000_000
    with tarfile.open(CORPUS_PATH) as archive:
        text = "".join(archive.extractfile(member).read().decode() for member in archive)
    assert re.findall(r'(?:"|file://)/(?:home|root|tmp|work|Users)/[^"]*', text) == []

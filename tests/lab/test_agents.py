"""Scoring an agent as it is: `--agent` and `observer.mark`."""

import json

import pytest

from support.processes import run_cli
from webmcp_harness import UsageError, lab

LATE_TOOL = "tool('a'); await sleep(800); tool('late'); window.done = true"
AGENTS = """
import asyncio

async def hasty(page, url):
    await page.goto(url)

async def thorough(page, url):
    await page.goto(url)
    await page.wait_for_function("window.done")

async def broken(page, url):
    raise ValueError("PRIVATE")

async def idle(page, url):
    pass

async def endless(page, url):
    await page.goto(url)
    await asyncio.Event().wait()
"""


@pytest.fixture
def compare(site, tmp_path):
    """`compare(*arguments)` returns the process and the scores by name, on a late tool's page."""
    (tmp_path / "agents.py").write_text(AGENTS)

    def compare(*arguments):
        options = "--heuristic=auto", "--watch=300", "--json"
        run = run_cli("compare", site.add_page(LATE_TOOL), *arguments, *options, cwd=tmp_path)
        return run, {score["name"]: score for score in json.loads(run.stdout)["heuristics"]}

    return compare


def test_agent_functions_are_rows_that_survive_saving(compare, tmp_path):
    run, scores = compare("--agent=agents.py:hasty", "--agent=agents.py:thorough", "--save=traces")
    assert run.returncode == 0
    assert [(scores[name]["complete"], scores[name]["runs"]) for name in ("hasty", "thorough")] == [
        (0, 1),
        (1, 1),
    ]
    replayed = run_cli("compare", tmp_path / "traces", "--heuristic=auto", "--json")
    assert json.loads(replayed.stdout)["heuristics"] == list(scores.values())


@pytest.mark.parametrize(
    ("name", "message"), [("broken", "PRIVATE (agents.py, line 12)"), ("idle", "had navigated")]
)
def test_failed_agent_is_an_error_of_its_row_only(compare, tmp_path, name, message):
    run, scores = compare(f"--agent=agents.py:{name}", "--save=traces")
    assert (run.returncode, scores[name]["errors"], scores["auto"]["complete"]) == (1, 1, 1)
    assert message in run.stderr
    assert "PRIVATE" not in next((tmp_path / "traces").iterdir()).read_text()


def test_agent_that_never_returns_times_out(compare):
    _, scores = compare("--agent=agents.py:endless", "--timeout=3000")
    assert (scores["endless"]["complete"], scores["endless"]["timeouts"]) == (0, 1)


def test_marks_in_an_agents_own_loop_are_scored_for_each_step(attach, site):
    observer = attach(record=True)
    page = observer.page
    first, second = site.add_gate("/first"), site.add_gate("/second")
    url = site.add_page(
        """tool('a'); fetch('/first').then(() => tool('b'));
        onclick = () => fetch('/second').then(() => tool('c'))""",
        "<p>Text",
    )
    for act, gate, tool in (
        (lambda: page.goto(url), first, "b"),
        (page.locator("p").click, second, "c"),
    ):
        act()
        observer.mark("hasty")
        gate.open()
        observer.wait_for_tool(tool)
        observer.mark("load")
        lab.record(observer, watch=300, heuristics=[])

    comparison = lab.compare([observer.trace], ["auto", "load", "dom-quiet"])
    assert [(run.after, run.tools) for run in comparison.runs] == [
        ("goto", ["a", "b"]),
        ("snapshot", ["a", "b", "c"]),
    ]
    scores = {score.name: (score.complete, score.runs) for score in comparison.heuristics}
    assert (scores["auto"], scores["load (agent)"], scores["hasty"]) == ((2, 2), (2, 2), (0, 2))
    assert scores["dom-quiet"] == (0, 0), "DOM changes were not recorded before the marks"


def test_mark_at_the_end_of_a_trace_is_not_scored(attach, site):
    observer = attach(record=True)
    observer.page.goto(site.add_page("tool('a')"))
    observer.mark("mine")
    assert "the recording ends" in lab.compare([observer.trace]).runs[0].unscored


def test_agent_function_is_rejected_by_the_sync_api(attach, site):
    async def agent(page, url):
        await page.goto(url)

    with pytest.raises(UsageError, match="async API"):
        lab.record(attach(record=True), site.add_page(), agent=agent)

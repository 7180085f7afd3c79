import json
import re
import threading
from pathlib import Path

import pytest

from support.processes import run_cli
from webmcp_fixtures.generated import generate_interactive
from webmcp_fixtures.server import Reply

SAMPLE = Path(__file__).with_name("version-1.jsonl")
NO_BROWSER = {"WEBMCP_BROWSER": "/no/such/browser"}
CUSTOM_HEURISTICS = """
from webmcp_harness.heuristics import Heuristic, Ready, Waiting

class HasCheckout(Heuristic):
    def decide(self, now):
        names = {tool.name for tool in self.page.tools()}
        return Ready() if "checkout" in names else Waiting(["checkout"])

class Broken(Heuristic):
    def decide(self, now):
        return 1 / 0
"""


def get_scores(run):
    return {score["name"]: score for score in json.loads(run.stdout)["heuristics"]}


def to_heuristic_options(*names):
    return [f"--heuristic={name}" for name in names]


def test_saved_traces_reproduce_live_scores_without_browser(site, tmp_path):
    url = site.add_page(
        "await sleep(300); tool('more', (input) => { setTimeout(tool, 300, 'new') })"
    )
    call = "--call", 'more {"text": "PRIVATE"}'
    live = run_cli("compare", url, *call, "--runs=2", "--watch=1000", "--save", tmp_path, "--json")
    assert (live.returncode, live.stderr, len(get_scores(live))) == (0, "", 17)
    assert [get_scores(live)[name]["complete"] for name in ("auto", "load")] == [4, 0]
    assert get_scores(live)["auto"].keys() >= {"runs", "timeouts", "medianDelayMs", "p95DelayMs"}
    assert ["PRIVATE" in path.read_text() for path in tmp_path.iterdir()] == [False, False]
    assert get_scores(run_cli("compare", tmp_path, "--json", env=NO_BROWSER)) == get_scores(live)


def test_table_ranks_heuristics_and_labels_models():
    run = run_cli(
        "compare", SAMPLE, *to_heuristic_options("load", "stagehand", "auto", "fixed:ms=1,2")
    )
    assert run.stdout.splitlines()[1].split()[:2] == ["auto", "2/2"]
    assert "fixed:ms=2" in run.stdout
    assert "stagehand: model of Stagehand 4.4.0" in run.stdout


def test_exception_in_one_heuristic_does_not_affect_others(tmp_path):
    (tmp_path / "custom.py").write_text(CUSTOM_HEURISTICS)
    names = "custom.py:Broken", "custom.py:HasCheckout", "auto"
    run = run_cli("compare", SAMPLE, *to_heuristic_options(*names), "--json", cwd=tmp_path)
    broken, custom, auto = map(get_scores(run).get, names)
    assert run.returncode == 1
    assert (broken["errors"], custom["errors"], custom["timeouts"], auto["complete"]) == (
        2,
        0,
        1,
        2,
    )
    assert "ZeroDivisionError: division by zero (custom.py, line 11)" in run.stderr


def test_exception_in_live_heuristic_prints_one_line(site, tmp_path):
    (tmp_path / "custom.py").write_text(CUSTOM_HEURISTICS)
    run = run_cli(site.add_page(), "--heuristic", "custom.py:Broken", cwd=tmp_path)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)


def test_heuristic_is_loaded_from_entry_point(tmp_path):
    (tmp_path / "custom.py").write_text(CUSTOM_HEURISTICS)
    (info := tmp_path / "custom-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: custom\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[webmcp_harness.heuristics]\nshop = custom:HasCheckout\n"
    )
    run = run_cli(
        "compare",
        SAMPLE,
        *to_heuristic_options("shop"),
        "--json",
        env={"PYTHONPATH": str(tmp_path)},
    )
    assert get_scores(run)["shop"]["runs"] == 2


def test_unreachable_page_does_not_affect_other_runs(site, dead_url):
    run = run_cli("compare", dead_url, site.add_page("tool('a')"), "--watch=300", "--json")
    assert (run.returncode, get_scores(run)["auto"]["runs"]) == (3, 1)
    assert "connection was refused" in run.stderr


def test_default_ranks_a_custom_heuristic_on_the_corpus_without_browser(tmp_path):
    (tmp_path / "custom.py").write_text(CUSTOM_HEURISTICS)
    options = to_heuristic_options("custom.py:HasCheckout", "load", "auto")
    run = run_cli("compare", *options, "--json", cwd=tmp_path, env=NO_BROWSER)
    result = json.loads(run.stdout)
    assert (run.returncode, result["heuristics"][0]["name"]) == (0, "auto")
    assert {group["name"] for group in result["actions"]} == {"load", "call", "click", "fill"}
    assert {"next", "sveltekit", "/shop/"} <= {group["name"] for group in result["pages"]}
    assert get_scores(run)["load"]["completenessTest"]["conclusion"] == "worse"


def test_generated_pages_are_recorded_with_their_actions_and_named_by_path():
    run = run_cli(
        "compare", "--generated=2", "--seed=3", "--watch=1000", "--heuristic=load", "--json"
    )
    runs = [(entry["page"], entry["after"]) for entry in json.loads(run.stdout)["runs"]]
    [page] = generate_interactive(seed=3, count=1)
    assert runs == [("/generated/3/0/", "goto"), (page.path, "goto"), (page.path, page.action)]


def test_jobs_record_pages_concurrently(site):
    barrier = threading.Barrier(2, timeout=20)
    site.route("/barrier", lambda _: Reply(str(barrier.wait())))
    url = site.add_page("await fetch('/barrier' + location.search); tool('a')")
    run = run_cli("compare", f"{url}?a", f"{url}?b", "--jobs=2", "--watch=300", "--json")
    assert not barrier.broken
    assert [page["name"] for page in json.loads(run.stdout)["pages"]] == [url, f"{url} (2)"]


def test_actions_run_in_command_line_order_and_are_labelled(site, tmp_path):
    url = site.add_page(
        """const [input, button] = document.querySelectorAll('input, button');
        button.onclick = () => tool('clicked', () => { input.hidden = false });
        input.oninput = () => setTimeout(tool, 300, 'typed');
        tool('a');""",
        "<input hidden><button>Go</button>",
    )
    actions = "--click", "button", "--call", "clicked", "--fill", "input", "PRIVATE"
    run = run_cli("compare", url, *actions, "--watch=500", "--save", tmp_path, "--json")
    runs = json.loads(run.stdout)["runs"]
    assert [(entry["after"], entry["call"] or entry["selector"]) for entry in runs] == [
        ("goto", None),
        ("click", "button"),
        ("call", "clicked"),
        ("fill", "input"),
    ]
    outcomes = {outcome["heuristic"]: outcome for outcome in runs[-1]["outcomes"]}
    assert (outcomes["auto"]["complete"], outcomes["playwright-mcp"]["missed"]) == (True, ["typed"])
    assert "PRIVATE" not in run.stdout + next(tmp_path.iterdir()).read_text()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (("--fill", "button", "PRIVATE"), "Cannot fill button"),
        (("--call", "missing"), "is not scored: the page did not have the tool"),
    ],
)
def test_failed_action_is_not_scored_and_keeps_earlier_runs(site, action, message):
    url = site.add_page("tool('a')", "<button>Go</button>")
    run = run_cli("compare", url, *action, "--watch=300", "--json")
    assert (run.returncode, get_scores(run)["auto"]["runs"]) == (1, 1)
    assert message in run.stderr
    assert "PRIVATE" not in run.stderr


def test_terminal_names_lost_pages_and_inconclusive_tests():
    output = run_cli("compare", SAMPLE, *to_heuristic_options("auto", "load")).stdout
    assert "Ranked by the share of complete runs, then by the mean time waited." in output
    assert "load: cannot tell completeness apart" in output
    assert re.search(r"Pages lost\n  load: http://.*/shop/", output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--click=button"], "give its URL"),
        ([SAMPLE, "--runs=2"], "--runs applies to recording"),
        (["--reference=mine"], "The reference mine is not scored"),
        (["--fast-forward=1000"], "real time"),
        (["--agent=mine"], "--agent takes FILE.py:FUNCTION"),
        (["--agent=custom.py:Broken"], "async def Broken(page, url)"),
    ],
)
def test_invalid_options_are_rejected_before_a_browser_starts(tmp_path, arguments, message):
    (tmp_path / "custom.py").write_text(CUSTOM_HEURISTICS)
    run = run_cli("compare", *arguments, cwd=tmp_path, env=NO_BROWSER)
    assert run.returncode == 2
    assert message in run.stderr

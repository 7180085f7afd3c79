import json

import pytest

from support.processes import run_cli

TOOLS = "tool('echo', (input) => input); tool('fail', () => { throw new RangeError('No') })"


def get_statuses(process):
    return [result["status"] for result in json.loads(process.stdout)]


def test_call_reports_all_tools_that_it_adds(server):
    process = run_cli(
        "call", server.get_url("/skills/"), "load_skill", '{"skill": "maps"}', "--json"
    )
    [result] = json.loads(process.stdout)
    assert (process.returncode, result["ok"], len(result["added"])) == (0, True, 8)
    assert result["added"] == sorted(result["value"]["tools"])


def test_calls_run_in_order_and_stop_at_the_first_failure(site):
    process = run_cli(
        "call", site.add_page(TOOLS), "echo", '{"a": 1}', "echo", "fail", "echo", "--json"
    )
    assert (process.returncode, get_statuses(process)) == (1, ["completed", "completed", "error"])
    assert [result["value"] for result in json.loads(process.stdout)[:2]] == [{"a": 1}, {}]


def test_text_output_has_the_value_the_error_and_the_changes(site):
    url = site.add_page(f"{TOOLS}; tool('more', () => {{ tool('new'); return 'Done' }})")
    process = run_cli("call", url, "more", "fail")
    assert "  Done\n  + new\n" in process.stdout
    assert "  RangeError: No\n" in process.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_file_accepts_common_encodings(site, tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('\r\n{"name":\r\n "Zoë"}\r\n'.encode(encoding))
    process = run_cli("call", site.add_page(TOOLS), "echo", "@a.json", "--json", cwd=tmp_path)
    assert json.loads(process.stdout)[0]["value"] == {"name": "Zoë"}


@pytest.mark.parametrize(
    ("options", "code", "status"), [([], 1, "awaiting_submit"), (["--submit"], 0, "navigated")]
)
def test_form_is_submitted_only_with_submit(server, options, code, status):
    calls = "open_book", '{"id": 1}', "reserve_book", '{"name": "A Reader"}'
    process = run_cli("call", server.get_url("/library/"), *calls, *options, "--json")
    assert (process.returncode, get_statuses(process)) == (code, ["navigated", status])


def test_results_are_printed_despite_a_later_error(site):
    site.add_page("tool('twin')", path="/frame")
    url = site.add_page(f"{TOOLS}; tool('twin')", '<iframe src="/frame"></iframe>')
    process = run_cli("call", url, "echo", "twin", "--json")
    assert (process.returncode, get_statuses(process)) == (1, ["completed"])
    assert "twin is ambiguous" in process.stderr

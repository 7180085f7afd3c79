import json
import os
import pty
import subprocess

import pytest

from support.processes import COMMAND, run_cli

SEARCH = """tool('search', undefined, {title: 'Search', annotations: {readOnlyHint: true},
  inputSchema: {type: 'object', required: ['query'], properties: {
    query: {type: 'string', description: 'What to find'}, sort: {enum: ['new', 'old']}}}})"""
HOSTILE = r"""tool('a', undefined, {description: '[bold red]x[/] \x1b]0;title\x07 \ud800 色'})"""


def run_in_terminal(*arguments):
    """Return all that the command writes to a pseudo-terminal."""
    reader_fd, terminal_fd = pty.openpty()
    env = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": ""}
    with subprocess.Popen([*COMMAND, *arguments], stdout=terminal_fd, stderr=terminal_fd, env=env):
        os.close(terminal_fd)
        output = b""
        with pytest.raises(OSError), open(reader_fd, "rb", buffering=0) as reader:  # noqa: PTH123
            while chunk := reader.read(65536):
                output += chunk
            raise OSError  # Linux raises at the end of a terminal's output, and macOS does not.
    return output.decode()


def test_piped_output_is_plain_and_lists_the_parameters(site):
    result = run_cli(site.add_page(SEARCH))
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines()[2:6] == [
        "search  Search  (read-only)",
        "  Does search",
        "    query  string, required  What to find",
        '    sort   "new" | "old"',
    ]
    assert "1 tool, inferred stable after" in result.stdout


def test_stdout_contains_only_json(site, engine):
    site.add_page(f"console.log('noise'); await sleep(100); {SEARCH}")
    result = run_cli("--json", f"localhost:{site.server_port}", "--engine", engine)
    snapshot = json.loads(result.stdout)
    assert (snapshot["formatVersion"], snapshot["verdict"]) == (1, "inferred")
    assert snapshot["tools"][0]["inputSchema"]["required"] == ["query"]


def test_html_file_is_accepted_as_a_url(tmp_path):
    (tmp_path / "my page.html").write_text('<form toolname="send" tooldescription="Sends"></form>')
    result = run_cli("my page.html", "--json", cwd=tmp_path)
    assert [tool["kind"] for tool in json.loads(result.stdout)["tools"]] == ["form"]


def test_timeout_prints_the_partial_list_and_exits_with_4(site):
    site.add_gate("/slow.js")
    result = run_cli(site.add_page("tool('a'); import('/slow.js')"), "--timeout", 3000)
    assert result.returncode == 4
    assert "1 tool, timeout" in result.stdout
    assert f"still awaited: script {site.get_url('/slow.js')}" in result.stdout


@pytest.mark.parametrize(("script", "code"), [("", 3), ("tool('a')", 0)])
def test_http_error_page_fails_only_if_it_has_no_tools(site, script, code):
    result = run_cli(site.add_page(script, status=404))
    assert result.returncode == code
    assert "http-error" in result.stdout


def test_terminal_shows_a_status_line_and_escapes_page_text(site):
    output = run_in_terminal(site.add_page(f"await sleep(1000); {HOSTILE}"), "--fast-forward=0")
    assert "Waiting for timer of 1,000 ms" in output
    assert r"[bold red]x[/] \x1b]0;title\x07 \ud800 色" in output
    assert "\x07" not in output


def test_json_preserves_page_text(site):
    [tool] = json.loads(run_cli(site.add_page(HOSTILE), "--json").stdout)["tools"]
    assert tool["description"] == "[bold red]x[/] \x1b]0;title\x07 \ud800 色"


def test_report_option_writes_a_timeline(site, tmp_path):
    result = run_cli(site.add_page(SEARCH), "--report", tmp_path / "out.html")
    assert result.returncode == 0
    assert ">search<" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize("command", ["observe", "compare"])
def test_report_never_overwrites_the_page(tmp_path, command):
    (tmp_path / "page.html").write_text("Mine")
    result = run_cli(command, "page.html", "--report", "./page.html", cwd=tmp_path)
    assert (result.returncode, (tmp_path / "page.html").read_text()) == (2, "Mine")

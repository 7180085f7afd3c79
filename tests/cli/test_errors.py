"""Each error is reported in one line, with its exit code."""

import os
import subprocess

import pytest

from support.processes import COMMAND, run_cli


def parse_error(result):
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    return result.returncode, result.stderr.removeprefix("Error: ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["http://"], "not a valid URL"),
        (["localhost:port"], "not a valid URL"),
        (["ftp://localhost/"], "use http, https or file"),
        (["missing.html"], "no file missing.html"),
        (["obsreve"], "neither a command"),
        (["localhost:1", "--heuristic", "nonesuch"], "no heuristic nonesuch"),
        (["call", "localhost:1", "a", "{'x': 1}"], "arguments of a are not valid JSON"),
        (["call", "localhost:1", "a", "[1]"], "must be a JSON object"),
        (["call", "localhost:1", "a", '{"x": NaN}'], "NaN is not a JSON number"),
        (["call", "localhost:1", "a", "@missing.json"], "Cannot read missing.json"),
        (["call", "localhost:1", "{}"], "name must come before"),
    ],
)
def test_usage_error(arguments, message):
    code, error_line = parse_error(run_cli(*arguments))
    assert code == 2
    assert message in error_line


def test_refused_connection(dead_url):
    error_line = (
        f"{dead_url} could not be loaded: the connection was refused. Is its server running?"
    )
    assert parse_error(run_cli(dead_url)) == (3, f"{error_line}\n")


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"WEBMCP_BROWSER": "/no/such/browser"}, "no browser at /no/such/browser"),
        (
            {"WEBMCP_BROWSER": "", "PATH": os.devnull, "PLAYWRIGHT_BROWSERS_PATH": "/no"},
            "No browser",
        ),
    ],
)
def test_missing_browser(site, env, message):
    code, error_line = parse_error(run_cli(site.get_url(), env=env))
    assert code == 3
    assert message in error_line


@pytest.mark.parametrize(
    ("browser_error", "message"),
    [("No usable sandbox!", "--no-sandbox"), ("libnss3.so: not found", "start: libnss3.so")],
)
def test_browser_launch_failure(site, tmp_path, browser_error, message):
    browser = tmp_path / "browser"
    browser.write_text(f"#!/bin/sh\necho '{browser_error}' >&2; exit 1")
    browser.chmod(0o755)
    code, error_line = parse_error(run_cli(site.get_url(), "--browser", browser))
    assert code == 3
    assert message in error_line


def test_relative_browser_path_is_not_looked_up_on_path(site, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in "chromium", "bin/chromium":
        (tmp_path / name).write_text(f"#!/bin/sh\necho 'started ./{name}' >&2; exit 1")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    result = run_cli(site.get_url(), "--browser", "./chromium", cwd=tmp_path, env=env)
    assert "started ./chromium" in result.stderr


@pytest.mark.parametrize("arguments", ["{url}", "{url} --json", "check {url} --json", "polyfill"])
def test_full_disk_on_standard_output(site, arguments):
    command = [*COMMAND, *arguments.format(url=site.add_page("tool('a')")).split()]
    with open("/dev/full", "w") as full_device:  # noqa: PTH123
        result = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, text=True)
    expected = "Error: Cannot write to standard output: No space left on device.\n"
    assert (result.returncode, result.stderr) == (2, expected)

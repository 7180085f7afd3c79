import os
import signal
import subprocess
import sys
from importlib.metadata import version
from itertools import takewhile

import psutil
import pytest

from support.processes import COMMAND, find_renderers, is_alive, run_cli

# Synchronous, so that the request is sent before the browser exits.
ABORTABLE = """tool('work', (_, {signal}) => new Promise(() => {
  signal.onabort = () => {
    const request = new XMLHttpRequest();
    request.open('GET', '/aborted', false);
    request.send();
  };
  fetch('/gate');
}))"""
SYNC_CALLER = """
import sys
from playwright.sync_api import sync_playwright
from webmcp_harness import launch_options
from webmcp_harness.sync_api import Observer

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(**launch_options(playwright, sandbox=False))
    observer = Observer.attach(browser.new_page())
    observer.goto(sys.argv[1])
    try:
        observer.call("work")
    except KeyboardInterrupt:
        sys.exit(130)
"""


def test_help_has_examples_and_does_not_import_playwright():
    result = run_cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "webmcp-observe localhost:3000" in result.stdout
    assert "| typer" in result.stderr
    assert "playwright" not in result.stderr


def test_options_may_precede_the_command(site):
    result = run_cli("--engine", "polyfill", "--json", "call", site.add_page("tool('a')"), "a")
    assert '"status": "completed"' in result.stdout


def test_version():
    assert run_cli("--version").stdout == f"webmcp-observe {version('webmcp-harness')}\n"


@pytest.mark.parametrize("caller", ["command", "sync"])
def test_ctrl_c_aborts_the_tool_and_closes_the_browser(site, caller):
    gate, url = site.add_gate("/gate"), site.add_page(ABORTABLE)
    command = [*COMMAND, "call", url, "work"]
    if caller == "sync":
        command = [sys.executable, "-c", SYNC_CALLER, url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        assert gate.reached.wait(60)
        children = psutil.Process(process.pid).children(recursive=True)
        # A terminal signals the whole group, where a library's caller has Playwright's defaults.
        (os.killpg if caller == "command" else os.kill)(process.pid, signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert "/aborted" in [request.path for request in site.requests]
    assert children
    assert not any(map(is_alive, children))


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_browser_exits_with_a_command_that_is_signalled_on_a_hung_page(site, signal_number):
    gate = site.add_gate("/gate")
    url = site.add_page(
        "const xhr = new XMLHttpRequest(); xhr.open('GET', '/gate', false); xhr.send()"
    )
    with subprocess.Popen([*COMMAND, url, "--timeout", "0"]) as process:
        assert gate.reached.wait(60)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal_number)
    for _ in range(600):
        if not any(map(is_alive, children)):
            return
        psutil.wait_procs(children, timeout=0.1)
    pytest.fail("The browser is still running.")


def test_browser_exit_while_a_page_opens_is_an_error(site):
    site.add_gate("/")
    command = [*COMMAND, site.get_url(), "--timeout", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (renderers := find_renderers(process)):
            assert process.poll() is None
        parents = takewhile(lambda parent: "chrom" in parent.exe(), renderers[0].parents())
        *_, browser = parents
        browser.kill()
        assert process.wait(20) == 3
        assert "Traceback" not in process.stderr.read()


def test_driver_exit_is_an_error_and_not_an_empty_list(site):
    gate, url = site.add_gate("/gate"), site.add_page("await fetch('/gate'); tool('a')")
    command = [*COMMAND, url, "--heuristic", "fixed:ms=2000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert gate.reached.wait(60)
        psutil.Process(process.pid).children()[0].kill()
        assert process.wait(60) == 3
        assert "Traceback" not in process.stderr.read()


def test_closed_pipe_is_not_an_error(site):
    url = site.add_page("for (let i = 0; i < 3000; i++) tool(`t${i}`)")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, url, "--json"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""

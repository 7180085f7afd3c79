import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE

import psutil
import pytest

from support.agent import LEGACY
from support.processes import COMMAND, is_alive, run_cli

CLIENT = {"name": "test", "version": "1"}
INITIALIZE_PARAMS = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT}


@contextmanager
def start_server(url, *options):
    """Yield the raw process, because the SDK's client would kill any leftover children."""
    command = [*COMMAND, "serve", url, *options]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        try:
            send_message(server, id=1, method="initialize", params=INITIALIZE_PARAMS)
            assert json.loads(server.stdout.readline())["id"] == 1
            yield server
        finally:
            server.kill()


def send_message(server, **message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


@pytest.mark.parametrize(
    ("stop_signal", "exit_code"), [(None, 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)]
)
def test_browser_exits_with_server_while_tool_hangs(site, stop_signal, exit_code):
    gate = site.add_gate("/gate")
    url = site.add_page("""tool("hang", () => {
        console.log("not protocol");
        const request = new XMLHttpRequest();
        request.open("GET", "/gate", false);
        request.send();
    })""")
    with start_server(url) as server:
        send_message(server, id=2, method="tools/call", params={"name": "hang"})
        assert gate.reached.wait(60)
        children = psutil.Process(server.pid).children(recursive=True)
        server.send_signal(stop_signal) if stop_signal else server.stdin.close()
        assert server.wait(60) == exit_code
        assert children
        assert not [child for child in children if is_alive(child)]
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
        assert re.fullmatch(rb"Info: hang: cancelled \(\d+ ms\)\n", server.stderr.read())


@pytest.mark.parametrize("stop_signal", [None, signal.SIGTERM])
def test_report_is_written_on_exit_without_values(site, tmp_path, stop_signal):
    report = tmp_path / "report.html"
    with start_server(site.add_page("tool('sign_in')"), "--report", report) as server:
        params = {"name": "sign_in", "arguments": {"pin": "s3cret"}}
        send_message(server, id=2, method="tools/call", params=params)
        assert json.loads(server.stdout.readline())["id"] == 2
        server.send_signal(stop_signal) if stop_signal else server.stdin.close()
        server.wait(60)
    assert "sign_in" in report.read_text()
    assert "s3cret" not in report.read_text()


def test_client_can_disconnect_during_browser_startup(site):
    with start_server(site.add_page()) as server:
        children = psutil.Process(server.pid).children(recursive=True)
        server.stdin.close()
        assert server.wait(60) == 0
        assert not [child for child in children if is_alive(child)]
        assert server.stderr.read() == b""


def test_missing_sdk_error_has_install_command():
    program = "import sys; sys.modules['mcp'] = None; from webmcp_harness._cli import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", program, "serve", "localhost:3000"],
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr == "Error: serve needs the MCP SDK: pip install 'webmcp-harness[mcp]'\n"


def test_unknown_heuristic_fails_before_serving(site):
    run = run_cli("serve", site.get_url(), "--heuristic", "nonesuch", input="")
    assert (run.returncode, run.stdout) == (2, "")
    assert "nonesuch" in run.stderr

import json
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest

from support.processes import COMMAND, run_cli
from webmcp_fixtures.server import Reply
from webmcp_harness._browser.discovery import find_browser


@pytest.fixture
def executable(driver):
    return find_browser(driver.chromium.executable_path)


@contextmanager
def run_server(*command):
    """Runs a server, and provides the `ws://` address that it prints."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            addresses = (re.search(r"ws://\S+", line) for line in server.stdout)
            yield next(filter(None, addresses))[0]
        finally:
            descendants = psutil.Process(server.pid).children(recursive=True)
            server.kill()
            for process in descendants:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def test_page_runs_on_a_playwright_server(list_tools, site, executable):
    url = site.add_page("tool('remote')")
    command = "-m playwright run-server --host 127.0.0.1 --port 0 --unsafe"
    with run_server(sys.executable, *command.split()) as endpoint:
        options = "--connect", endpoint, "--browser", executable
        assert list_tools(url, *options, "--engine", "native", "--header", "X-Key: 1") == ["remote"]
        missing = run_cli(url, "--connect", endpoint, "--browser", "/no/such/chromium")
    assert site.requests[0].headers["X-Key"] == "1"
    assert (missing.returncode, "it has no Chromium" in missing.stderr) == (3, True)


@pytest.fixture
def cdp_endpoint(executable, site, tmp_path):
    """A running browser with one tab, at `/user-tab`, that is loading `/command.js`."""
    url = site.add_page("document.cookie = 'user=ada'; import('/command.js')", path="/user-tab")
    site.add_gate("/command.js")
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    flags = "--headless", "--no-sandbox", "--remote-debugging-port=0", profile
    with run_server(executable, *flags, url) as endpoint:
        assert site.routes["/command.js"].reached.wait(60)
        yield endpoint


def get_http_endpoint(endpoint):
    return endpoint.replace("ws:", "http:").partition("/devtools")[0]


def list_tab_paths(endpoint):
    with urlopen(f"{get_http_endpoint(endpoint)}/json/list") as response:
        tabs = [target for target in json.load(response) if target["type"] == "page"]
    return [urlsplit(tab["url"]).path for tab in tabs]


def test_page_runs_in_a_new_context_and_is_closed_afterwards(list_tools, site, cdp_endpoint):
    url = site.add_page("tool(document.cookie.slice(5) || 'anonymous')")
    for endpoint in cdp_endpoint, get_http_endpoint(cdp_endpoint):
        assert list_tools(url, "--connect", endpoint) == ["anonymous"]
    assert list_tab_paths(cdp_endpoint) == ["/user-tab"]


def test_reuse_context_has_the_session_and_closes_only_its_page(list_tools, site, cdp_endpoint):
    url = site.add_page("tool(document.cookie.slice(5)); tool(`confirmed_${confirm('?')}`)")
    options = "--connect", cdp_endpoint, "--reuse-context"
    assert list_tools(url, *options, "--header=X-Key: 1") == ["ada", "confirmed_false"]
    assert list_tools(url, *options, "--accept-dialogs") == ["ada", "confirmed_true"]
    assert run_cli("check", url, *options).returncode == 0
    assert list_tab_paths(cdp_endpoint) == ["/user-tab"]
    rejected = run_cli(url, *options, "--auth=ada:password")
    assert (rejected.returncode, "--auth needs a new context" in rejected.stderr) == (2, True)


@pytest.mark.parametrize("options", [(), ("--reuse-context",)])
def test_dialog_in_another_tab_stays_open(list_tools, site, cdp_endpoint, options):
    command, opening = site.routes["/command.js"], site.add_gate("/opening")
    command.reply = Reply(
        """const send = (path) => {
          const request = new XMLHttpRequest();
          request.open("GET", path, false);
          request.send();
        };
        send("/opening"); confirm("?"); send("/dismissed");""",
        "text/javascript",
    )

    def open_dialog(request):
        command.open()
        opening.reached.wait(60)
        opening.open()
        return Reply("tool('a')", "text/javascript")

    def record_requests(request):
        paths_while_connected.extend(request.path for request in site.requests)
        return Reply()

    paths_while_connected = []
    site.route("/open-dialog.js", open_dialog)
    site.route("/record", record_requests)
    url = site.add_page(
        "await import('/open-dialog.js'); await fetch('/record?delay=1000'); tool('b')"
    )
    # Another site has its own process, which the dialog does not block.
    url = url.replace("127.0.0.1", "localhost")
    assert list_tools(url, "--connect", cdp_endpoint, *options) == ["a", "b"]
    assert "/opening" in paths_while_connected
    assert "/dismissed" not in paths_while_connected


def test_download_in_another_tab_keeps_its_directory(driver, site, cdp_endpoint, tmp_path):
    site.route("/file.bin", Reply("data", "application/octet-stream"))
    gate, url = site.add_gate("/gate.js"), site.add_page("await import('/gate.js'); tool('a')")
    with driver.chromium.connect_over_cdp(cdp_endpoint, no_defaults=True) as browser:
        session = browser.new_browser_cdp_session()
        behavior = {"behavior": "allow", "downloadPath": str(tmp_path)}
        session.send("Browser.setDownloadBehavior", behavior)
        with subprocess.Popen([*COMMAND, url, "--connect", cdp_endpoint]):
            assert gate.reached.wait(60)
            [tab] = [page for page in browser.contexts[0].pages if page.url.endswith("/user-tab")]
            tab.evaluate("location.href = '/file.bin'")
            deadline = time.monotonic() + 20
            while not (tmp_path / "file.bin").exists() and time.monotonic() < deadline:
                tab.wait_for_timeout(50)
            gate.open()
    assert (tmp_path / "file.bin").read_text() == "data"


def test_unreachable_endpoint_is_reported_without_its_token(site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        process = run_cli(site.get_url(), "--connect", f"ws://{host}/secret?token=secret")
    assert process.returncode == 3
    assert f"{host}: the connection was refused" in process.stderr
    assert "secret" not in process.stderr

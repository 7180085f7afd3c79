import base64
import json
import os
import ssl
import subprocess

import pytest

from support.processes import run_cli
from support.site import Site
from webmcp_fixtures.server import Reply

INVALID_COOKIE_STATE = json.dumps(
    {
        "cookies": [
            {"name": name, "value": "secret", "url": "http://localhost/"} for name in ("a", "b;c")
        ]
    }
)


def test_storage_state_and_viewport_are_applied(list_tools, site, tmp_path):
    url = site.add_page(
        "tool(document.cookie.slice(3)); tool(localStorage.user); tool(`w${innerWidth}`)"
    )
    state = {
        "cookies": [{"name": "id", "value": "cookie", "url": url}],
        "origins": [{"origin": url[:-1], "localStorage": [{"name": "user", "value": "stored"}]}],
    }
    file = tmp_path / "state.json"
    file.write_text(json.dumps(state), encoding="utf-8-sig")
    tool_names = list_tools(url, "--storage-state", file, "--viewport", "390x844")
    assert tool_names == ["cookie", "stored", "w390"]


def test_proxy_receives_its_credentials_and_the_requests(list_tools, site, other_site):
    other_site.add_page("tool('proxied')")
    page, password = other_site.routes["/"], "Basic " + base64.b64encode(b"ada:p@ss").decode()
    challenge = Reply(status=407, headers={"Proxy-Authenticate": "Basic"})
    other_site.route(
        "/",
        lambda request: page if request.headers["Proxy-Authorization"] == password else challenge,
    )
    proxy = other_site.get_url("").replace("://", "://ada:p%40ss@")
    assert list_tools(site.get_url(), "--proxy", proxy, "--header", "X-Key: 1") == ["proxied"]
    assert site.requests == []


def test_self_signed_certificate_requires_ignore_https_errors(list_tools, tmp_path):
    pem = tmp_path / "site.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    site = Site()
    site.socket = tls.wrap_socket(site.socket, server_side=True, do_handshake_on_connect=False)
    with site:
        url = site.add_page("tool('secure')").replace("http:", "https:")
        refused = run_cli(url)
        assert (refused.returncode, "--ignore-https-errors" in refused.stderr) == (3, True)
        assert list_tools(url, "--ignore-https-errors") == ["secure"]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--header", "Bearer secret", "needs a colon"),
        ("--header", "@missing.txt", "Cannot read missing.txt"),
        ("--header", f"@{os.devnull}", "the file is empty"),
        ("--reuse-context", "--json", "needs --connect"),
        ("--auth", "secret", "USER:PASSWORD"),
        ("--proxy", "ftp://ada:secret@localhost", "--proxy needs"),
        ("--proxy", "http://ada:secret", "--proxy needs"),
        ("--viewport", "wide", "390x844"),
        ("--connect", "secret", "--connect needs"),
        ("--storage-state", '{"token": "secret"}', "not a storage state"),
        ("--storage-state", '{"cookies": [secret', "not valid JSON"),
        ("--storage-state", '{"cookies": [{"value": "secret"}]}', "cookies[0].name"),
        ("--storage-state", INVALID_COOKIE_STATE, "rejects cookies[1], whose name"),
    ],
)
def test_invalid_option_is_reported_in_one_line_without_its_secret(
    site, tmp_path, option, value, message
):
    if option == "--storage-state":
        (tmp_path / "state.json").write_text(value)
        value = "state.json"
    process = run_cli(site.get_url(), option, value, cwd=tmp_path)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)
    assert message in process.stderr
    assert "secret" not in process.stderr

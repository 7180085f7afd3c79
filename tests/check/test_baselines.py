import json

import pytest

from support.processes import run_cli
from support.site import Site
from webmcp_fixtures.server import Reply

BASELINE = "--baseline=tools.json"


def test_baseline_is_host_independent_and_each_change_is_listed(run_check, site, tmp_path):
    script = "tool('b'); tool('a', () => 1, {description: `See ${location.origin}/help`})"
    assert run_check(site.add_page(script), BASELINE, "--update").exit_code == 0
    written = (tmp_path / "tools.json").read_bytes()
    with Site() as other_site:
        other_site.add_page(script)
        url = other_site.get_url(host="localhost")
        assert run_check(url, "--baseline=again.json", "--update").exit_code == 0
        assert (tmp_path / "again.json").read_bytes() == written
        assert run_check(url, BASELINE).exit_code == 0

    site.add_page("tool('c'); tool('a', () => 1, {description: '帮助'})")
    process = run_cli(
        "check",
        site.get_url(),
        site.add_page("tool('a')", path="/new"),
        BASELINE,
        "--timeout=3000",
        cwd=tmp_path,
    )
    assert process.returncode == 1
    lines = [line.strip() for line in process.stdout.splitlines()]
    assert '~ a changed: description: "See {origin}/help" -> "帮助"' in lines
    assert {"- b was removed", "+ c was added"} < set(lines)
    assert "not-in-baseline" in process.stdout
    assert (tmp_path / "tools.json").read_bytes() == written


def test_update_keeps_other_pages_and_accepts_a_page_without_tools(run_check, site, tmp_path):
    run_check(site.add_page("tool('a')", path="/a"), BASELINE, "--update")
    empty = site.add_page(path="/empty")
    updated = run_check(empty, BASELINE, "--update")
    assert (updated.exit_code, updated.codes) == (0, [["no-tools"]])
    assert list(json.loads((tmp_path / "tools.json").read_text())["pages"]) == ["/a", "/empty"]
    result = run_check(empty, site.get_url("/a"), BASELINE)
    assert (result.exit_code, result.codes) == (0, [[], []])


def test_update_writes_nothing_if_any_page_fails(run_check, site, tmp_path):
    good = site.add_page("tool('a')")
    pending_meta = '<meta name="tool-stability" content="pending">'
    bad_pages = {
        "timeout": site.add_page("tool('a')", pending_meta, path="/slow"),
        "no-tools": site.add_page("throw new Error('broken')", path="/broken"),
        "http-error": site.get_url("/missing"),
    }
    for code, bad in bad_pages.items():
        result = run_check(good, bad, BASELINE, "--update", "--timeout=2500")
        assert result.exit_code
        assert code in result.get_messages(1)
    assert list(tmp_path.iterdir()) == []


def test_update_fails_if_two_hosts_have_different_tools_at_one_path(run_check, site, tmp_path):
    with Site() as other:
        urls = site.add_page("tool('a')"), other.add_page("tool('b')")
        result = run_check(*urls, BASELINE, "--update", "--jobs=1")
    assert (result.exit_code, result.codes) == (1, [[], ["clash"]])
    assert list(tmp_path.iterdir()) == []


def read_tool_names(directory, key="/"):
    entry = json.loads((directory / "tools.json").read_text())["pages"][key]
    return [tool["name"] for tool in entry["tools"]]


@pytest.mark.parametrize("heuristic", ["load", "signal", "auto+signal"])
def test_update_writes_the_complete_list_with_any_heuristic(run_check, site, tmp_path, heuristic):
    site.add_script("/late.js", "tool('late')")
    url = site.add_page(
        """tool('early'); document.modelContext.toolsAreStable();
        onload = () => import('/late.js?delay=500')"""
    )
    assert run_check(url, BASELINE, "--update", f"--heuristic={heuristic}").exit_code == 0
    assert read_tool_names(tmp_path) == ["early", "late"]


@pytest.mark.parametrize("declaration", ["", "document.modelContext.toolsAreStable();"])
def test_update_writes_nothing_while_a_script_is_loading(run_check, site, tmp_path, declaration):
    site.add_gate("/late.js")
    url = site.add_page(f"tool('early'); {declaration} onload = () => import('/late.js')")
    result = run_check(url, BASELINE, "--update", "--heuristic=load", "--timeout=2500")
    assert (result.exit_code, result.codes) == (4, [["timeout"]])
    assert "/late.js" in result.pages[0]["blockers"][0]
    assert list(tmp_path.iterdir()) == []


def test_check_waits_for_a_tool_that_the_baseline_names(run_check, site):
    site.add_script("/late.js", "tool('late')")
    url = site.add_page("tool('early'); onload = () => import('/late.js?delay=1000')")
    assert run_check(url, "--heuristic=load").pages[0]["tools"] == ["early"]
    run_check(url, BASELINE, "--update")
    result = run_check(url, BASELINE, "--heuristic=load")
    assert (result.exit_code, result.pages[0]["tools"]) == (0, ["early", "late"])


def test_update_fails_after_a_redirect_to_a_login_page(run_check, site, tmp_path):
    site.add_page("tool('sign_in')", path="/login")
    site.add_page("tool('sign_in')", '<input type="password">', path="/shop/account")
    site.add_page("tool('sign_in')", path="/app/sso")
    redirects = {"/admin": "/login", "/shop": "/shop/account", "/app": "/app/sso?next=/app"}
    urls = [
        site.route(path, Reply(status=302, headers={"Location": location}))
        for path, location in redirects.items()
    ]
    urls.append(
        site.add_page("tool('sign_in'); location.hash = '/login'", path="/spa") + "#/orders"
    )
    result = run_check(*urls, BASELINE, "--update")
    assert (result.exit_code, result.codes) == (1, [["moved"]] * 4)
    assert [page["ok"] for page in result.pages] == [False] * 4
    assert list(tmp_path.iterdir()) == []


def test_update_accepts_a_redirect_to_a_landing_page(run_check, site, tmp_path):
    site.add_page("tool('search')", path="/en/")
    url = site.route("/", Reply(status=302, headers={"Location": "/en/"}))
    result = run_check(url, BASELINE, "--update")
    assert (result.exit_code, result.codes) == (0, [["moved"]])
    assert read_tool_names(tmp_path) == ["search"]


def test_update_includes_a_tool_behind_a_timer_or_writes_nothing(run_check, site, tmp_path):
    url = site.add_page("tool('early'); setTimeout(() => tool('late'), 9000)")
    result = run_check(url, BASELINE, "--update", "--fast-forward=0")
    assert (result.exit_code, result.codes, list(tmp_path.iterdir())) == (4, [["pending-work"]], [])
    result = run_check(url, BASELINE, "--update", "--heuristic=load")
    assert (result.exit_code, result.codes) == (0, [["no-signal"]])
    assert read_tool_names(tmp_path) == ["early", "late"]

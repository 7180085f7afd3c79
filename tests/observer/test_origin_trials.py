"""Deployed sites, which enable the browser's WebMCP with an origin-trial token."""

import json
import shlex
import time

import pytest

from support.origin_trial import KEY_FLAG, create_token
from support.processes import run_cli
from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness._browser.discovery import find_browser

FORM = """<form toolname="form" tooldescription="d" toolautosubmit><input name="n"></form>
  <script>addEventListener("submit", (event) => {
    event.preventDefault();
    event.respondWith(event.agentInvoked && event.target.n.value);
  })</script>"""
META = '<meta http-equiv="origin-trial" content="%s">'
ADD_TOKEN = "document.head.insertAdjacentHTML('beforeend', `%s`);"
LIFECYCLE = ["toolwillexecute", "toolexecuting", "toolactivated", "toolcomplete"]


@pytest.fixture
def observer(attach):
    """Default options: the browser has WebMCP only where a token enables it."""
    return attach("polyfill", KEY_FLAG)


@pytest.fixture
def token(site):
    return create_token(site.get_url().rstrip("/"))


@pytest.fixture(params=["header", "markup", "script-before-tools", "script-after-tools"])
def trial_page(request, site, token):
    """`trial_page(script)` serves the tools `form`, `first` and `second`, then runs `script`."""

    def serve_page(script=""):
        add_token = ADD_TOKEN % (META % token)
        before = add_token if request.param == "script-before-tools" else ""
        between = add_token if request.param == "script-after-tools" else ""
        return site.add_page(
            f"{before} tool('first'); {between} tool('second'); {script}",
            (META % token if request.param == "markup" else "") + FORM,
            headers={"Origin-Trial": token} if request.param == "header" else {},
        )

    return serve_page


def test_tools_and_forms_are_listed_and_callable(observer, trial_page):
    snapshot = observer.goto(trial_page())
    assert observer.page.evaluate("document.featurePolicy.features().includes('tools')")
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (
        ["first", "form", "second"],
        [],
    )
    for name, expected in {"first": "first", "second": "second", "form": "x"}.items():
        result = observer.call(name, {"n": "x"})
        assert (result.value, [event.type for event in result.events]) == (expected, LIFECYCLE)
    assert observer.page.evaluate("document.modelContext instanceof ModelContext")


@pytest.mark.parametrize(
    "script",
    [
        "context.waitForToolsUntil(registerLate())",
        "const update = context.beginToolUpdate(); registerLate().then(update.end)",
    ],
    ids=["promise", "scope"],
)
def test_holds_delay_the_snapshot(observer, trial_page, script):
    prelude = """const context = document.modelContext;
      const registerLate = () => sleep(200).then(() => tool('late'));"""
    snapshot = observer.goto(trial_page(prelude + script), heuristic="signal")
    assert ("late" in get_tool_names(snapshot), snapshot.verdict) == (True, "declared")


def test_a_listener_can_veto_a_call(observer, trial_page):
    observer.goto(trial_page("document.modelContext.ontoolwillexecute = () => false"))
    assert [observer.call(name).status for name in ("first", "form")] == ["vetoed", "vetoed"]


def test_the_browsers_own_agent_can_call_every_tool(observer, trial_page):
    # The browser ignores a form that was parsed before the token, so this one is inserted again.
    observer.goto(trial_page("document.body.append(document.forms[0])"))
    page = observer.page
    session = page.context.new_cdp_session(page)
    tools, outputs = [], []
    session.on("WebMCP.toolsAdded", lambda event: tools.extend(event["tools"]))
    session.on("WebMCP.toolResponded", lambda event: outputs.append(event.get("output")))
    session.send("WebMCP.enable")
    wait_for_length(page, tools, 3)
    for count, name in enumerate(["first", "second", "form"], 1):
        request = {"frameId": tools[0]["frameId"], "toolName": name, "input": {"n": "x"}}
        session.send("WebMCP.invokeTool", request)
        wait_for_length(page, outputs, count)
    assert outputs == ["first", "second", "x"]


def wait_for_length(page, items, length):
    """Playwright delivers the events that fill `items` only during one of its calls."""
    deadline = time.monotonic() + 10
    while len(items) < length:
        assert time.monotonic() < deadline, items
        page.evaluate("0")


@pytest.mark.parametrize("trial_page", ["markup"], indirect=True)
def test_the_commands_list_and_call(driver, trial_page, tmp_path):
    browser = tmp_path / "chromium"
    command = shlex.join([find_browser(driver.chromium.executable_path), KEY_FLAG])
    browser.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    browser.chmod(0o755)
    url = trial_page("tool('trial', () => document.featurePolicy.features().includes('tools'))")
    tools = json.loads(run_cli(url, "--json", "--browser", browser).stdout)["tools"]
    assert [tool["name"] for tool in tools] == ["first", "form", "second", "trial"]
    [result] = json.loads(run_cli("call", url, "trial", "--json", "--browser", browser).stdout)
    assert result["value"] is True


def test_frames_without_a_token_keep_their_tools(observer, site, token):
    site.add_page("tool(location.hostname)", path="/frame")
    frames = f"""<iframe src="/frame"></iframe>
      <iframe allow="tools" src="{site.get_url("/frame", "localhost")}"></iframe>"""
    snapshot = observer.goto(site.add_page("tool('top')", frames, headers={"Origin-Trial": token}))
    assert (sorted(get_tool_names(snapshot)), get_diagnostic_codes(snapshot)) == (
        ["127.0.0.1", "localhost", "top"],
        [],
    )
    assert observer.call("localhost").value == "localhost"


@pytest.mark.parametrize("delivery", ["header", "markup", "script"])
@pytest.mark.parametrize(
    ("origin", "lifetime_s", "reason"),
    [(None, -(10**7), "expired on 20"), ("https://shop.example", 3600, "https://shop.example")],
    ids=["expired", "wrong-origin"],
)
def test_a_rejected_token_is_reported(observer, site, delivery, origin, lifetime_s, reason):
    token = create_token(origin or site.get_url().rstrip("/"), lifetime_s=lifetime_s)
    add_token = f"await sleep(50); {ADD_TOKEN % (META % token)}"
    url = site.add_page(
        f"{add_token if delivery == 'script' else ''} tool('a')",
        META % token if delivery == "markup" else "",
        headers={"Origin-Trial": token} if delivery == "header" else {},
    )
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["a"], ["origin-trial"])
    assert reason in snapshot.diagnostics[0].message


def test_a_rejected_token_is_not_reported_beside_a_valid_one(observer, site, token):
    html = META % create_token("https://shop.example")
    script = f"await sleep(50); {ADD_TOKEN % (META % token)} tool('a')"
    assert get_diagnostic_codes(observer.goto(site.add_page(script, html))) == []


def test_a_token_for_another_feature_is_ignored(observer, site):
    html = META % create_token("https://shop.example", feature="Other")
    assert get_diagnostic_codes(observer.goto(site.add_page("tool('a')", html))) == []

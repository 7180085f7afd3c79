import json

import pydantic
import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_fixtures.server import Reply


def test_a_tool_carries_its_definition_and_call_site(observer, site):
    schema = {"type": "object", "properties": {"q": {"type": "string"}}}
    site.add_script(
        "/app.js",
        f"""
        document.modelContext.registerTool({{
          name: "find", title: "Find", description: "Finds 書籍", execute() {{}},
          inputSchema: {json.dumps(schema)}, outputSchema: {{type: "string"}},
          annotations: {{readOnlyHint: true}}}});""",
    )
    url = site.add_page(html='<script src="/app.js"></script>')
    [tool] = observer.goto(url).tools
    assert (tool.name, tool.title, tool.description) == ("find", "Find", "Finds 書籍")
    assert (tool.input_schema, tool.output_schema) == (schema, {"type": "string"})
    assert tool.annotations["readOnlyHint"] is True
    assert (tool.kind, tool.origin, tool.frame_url) == ("script", site.get_url(""), url)
    assert tool.source.startswith(site.get_url("/app.js:2:"))


def test_a_snapshot_is_sorted_frozen_and_camel_case_in_json(observer, site):
    snapshot = observer.goto(site.add_page("tool('b'); tool('a')"))
    assert get_tool_names(snapshot) == ["a", "b"]
    with pytest.raises(pydantic.ValidationError):
        snapshot.verdict = "declared"
    as_json = json.loads(snapshot.model_dump_json())
    assert as_json == json.loads(snapshot.to_json())
    assert as_json["formatVersion"] == 1
    assert {"waitedMs", "blockers", "ignored", "diagnostics"} < as_json.keys()
    assert {"inputSchema", "frameUrl"} < as_json["tools"][0].keys()


@pytest.mark.parametrize(
    "script",
    [
        "import('/lazy.js?delay=2000')",
        "document.head.append(Object.assign(document.createElement('script'),"
        " {src: '/lazy.js?delay=6000'}))",
        "fetch('/lazy.js?delay=4000').then(() => tool('late'))",
        "await sleep(1500); await fetch('/lazy.js'); tool('late')",
    ],
    ids=["slow import", "slow script", "slow API", "idle, then fetch"],
)
def test_an_empty_page_gets_a_longer_timeout(attach, site, script):
    site.add_script("/lazy.js", "tool('late')")
    snapshot = attach().goto(site.add_page(script))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["late"], "inferred")


def test_a_timer_with_nothing_in_flight_is_awaited(observer, site):
    site.add_script("/lazy.js", "tool('lazy')")
    url = site.add_page("tool('shell'); setTimeout(() => import('/lazy.js'), 300)")
    assert get_tool_names(observer.goto(url)) == ["lazy", "shell"]


def test_unsettled_branch_of_a_promise_race_is_not_awaited(observer, site):
    url = site.add_page("""
        const frame = requestAnimationFrame(() => {}), timer = setTimeout(() => {}, 1900);
        await sleep(0); cancelAnimationFrame(frame); clearTimeout(timer); tool('a')""")
    awaited = []
    observer.goto(url)
    observer.on("waiting", awaited.append)
    assert (observer.snapshot().ignored, awaited) == ([], [])


def test_registering_aborting_and_registering_again_is_one_tool(observer, site):
    snapshot = observer.goto(site.add_page("tool('a')(); tool('a')"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["a"], [])


def test_tools_outlast_a_change_of_hash_or_route(observer, site):
    url = site.add_page("tool('a'); location.hash = 'x'; history.pushState({}, '', '/next')")
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), snapshot.url) == (["a"], site.get_url("/next"))
    assert snapshot.tools[0].frame_url == site.get_url("/next")


@pytest.mark.parametrize(
    ("script", "html"),
    [
        ("onload = () => setTimeout(() => location.href = '/target?delay=100', 300)", ""),
        ("", '<meta http-equiv="refresh" content="1; url=/target">'),
    ],
    ids=["script", "meta refresh"],
)
def test_a_redirect_gives_the_targets_tools_only(observer, site, script, html):
    site.add_page("await sleep(50); tool('target')", path="/target")
    assert get_tool_names(observer.goto(site.add_page(f"tool('start'); {script}", html))) == [
        "target"
    ]


def test_an_http_redirect_to_another_site_is_followed(observer, site):
    site.add_page("tool('target')", path="/target")
    target = site.get_url("/target", "localhost")
    snapshot = observer.goto(site.route("/", Reply(status=302, headers={"Location": target})))
    assert (get_tool_names(snapshot), snapshot.url, snapshot.status) == (["target"], target, 200)


def test_reloads_and_history_never_list_a_closed_document(observer, site):
    observer.goto(site.add_page("tool(`visit${sessionStorage.n = +(sessionStorage.n ?? 0) + 1}`)"))
    observer.page.reload(wait_until="commit")
    assert get_tool_names(observer.snapshot()) == ["visit2"]
    assert get_tool_names(observer.goto(site.add_page("tool('other')", path="/other"))) == ["other"]
    observer.page.go_back(wait_until="commit")
    assert get_tool_names(observer.snapshot()) == ["visit3"]


def test_a_navigation_that_gives_no_page_leaves_the_tools(observer, site):
    site.route("/nothing", Reply(status=204))
    snapshot = observer.goto(
        site.add_page("tool('a'); await sleep(10); location.href = '/nothing'")
    )
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "inferred")


@pytest.mark.parametrize(
    "noise",
    [
        "new EventSource('/events').onmessage = (e) => { document.title = e.data }",
        "setInterval(() => fetch('/'), 100)",
        "setInterval(() => { document.title = Date.now() }, 50)",
        "(function draw() { requestAnimationFrame(draw) })()",
    ],
    ids=["event stream", "poll", "ticking DOM", "animation loop"],
)
def test_endless_activity_is_ignored_and_listed(observer, site, noise):
    def events(request):
        while not request.closing.wait(0.05):
            yield b"data: tick\n\n"

    site.route("/events", lambda request: Reply(events(request), "text/event-stream"))
    snapshot = observer.goto(site.add_page(f"tool('a'); {noise}"))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "inferred")
    assert any("[inert-loop]" in entry for entry in snapshot.ignored)


@pytest.mark.parametrize("word", ["", "document.modelContext.toolsAreStable()"])
def test_snapshot_after_a_click_waits_again(observer, site, word):
    button = """<button onclick="fetch('/?delay=200').then(() => tool('b'))">More</button>"""
    observer.goto(site.add_page(f"tool('a'); {word}", button))
    observer.page.click("button")
    assert get_tool_names(observer.snapshot()) == ["a", "b"]


def test_work_that_the_caller_starts_by_evaluate_is_awaited(observer, site):
    observer.goto(site.add_page("tool('a'); document.modelContext.toolsAreStable()"))
    observer.page.evaluate("void sleep(200).then(() => tool('b'))")
    assert get_tool_names(observer.snapshot()) == ["a", "b"]


def test_a_strict_content_security_policy_neither_blocks_nor_is_bypassed(observer, site):
    site.add_script(
        "/app.js",
        """document.modelContext.registerTool({name: "a", description: "A", execute() {
             try { return eval("'bypassed'") } catch { return "refused" } }})""",
    )
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"
    page = Reply('<script src="/app.js"></script>', headers={"Content-Security-Policy": policy})
    assert get_diagnostic_codes(observer.goto(site.route("/", page))) == []
    assert observer.call("a").value == "refused"

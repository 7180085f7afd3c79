"""The findings of `check`, and their levels."""

from webmcp_fixtures.server import Reply

PENDING = '<meta name="tool-stability" content="pending">'
STABLE = "document.modelContext.toolsAreStable();"
FORM = '<form toolname="search" tooldescription="Searches"><input name="q"></form>'
# Only a timer that starts after parsing is sure to end after it.
LATER = "addEventListener('load', () => setTimeout(() => {%s}, 150));"


def test_each_failing_page_is_reported_and_does_not_stop_the_others(run_check, site):
    site.route("/loop", Reply(status=302, headers={"Location": "/loop"}))
    result = run_check(
        site.add_page("tool('a'); tool('a')", path="/rejected"),
        site.add_page("tool('a', () => 1, {inputSchema: {type: 'objekt'}})", path="/schema"),
        site.add_page("tool('a'); document.modelContext.beginToolUpdate()", path="/hold"),
        site.add_page(path="/empty"),
        site.get_url("/missing"),
        site.get_url("/loop"),
        site.add_page("tool('a')", path="/good"),
        "--hold-timeout=300",
        "--jobs=2",
    )
    assert result.exit_code == 1
    assert result.codes == [
        ["registration-rejected"],
        ["invalid-schema"],
        ["hold-expired"],
        ["no-tools"],
        ["http-error"],
        ["not-checked"],
        [],
    ]
    assert [page["ok"] for page in result.pages] == [False] * 6 + [True]


def test_error_page_and_timeout_have_distinct_exit_codes(run_check, site):
    result = run_check(site.get_url("/missing"), site.add_page("tool('a')", status=500))
    assert (result.exit_code, result.codes) == (3, [["http-error"], ["http-error"]])
    result = run_check(site.add_page(html=PENDING), "--timeout=2500")
    assert (result.exit_code, result.codes) == (4, [["timeout"]])
    assert "tool-stability" in result.get_messages()["timeout"]


def test_tool_registered_after_the_declaration_is_reported_and_listed(run_check, site, engine):
    site.add_script("/chunk.js", "tool('chunked')")
    late = "setTimeout(() => import('/chunk.js?delay=200'), 400)"
    result = run_check(
        site.add_page(f"tool('early'); {STABLE} {late}", PENDING), f"--engine={engine}"
    )
    assert (result.exit_code, result.codes) == (0, [["after-stable"]])
    assert result.get_messages()["after-stable"].startswith("chunked arrived after")
    assert result.pages[0]["tools"] == ["chunked", "early"]


def test_no_signal_advice_removes_the_warning_and_is_safe_without_webmcp(run_check, site, launch):
    site.add_script("/chunk.js", "tool('chunked')")
    register = "const toolsRegistered = sleep(900).then(() => tool('late'));"
    timer_url = site.add_page(f"tool('early'); {register}", path="/timer")
    import_url = site.add_page("onload = () => import('/chunk.js?delay=600')", path="/import")
    result = run_check(timer_url, import_url, "--strict")
    assert (result.exit_code, result.codes) == (1, [["no-signal"], ["no-signal"]])
    summary, _, advice = result.get_messages()["no-signal"].split("\n")
    assert summary.startswith("late arrived after playwright-mcp and stagehand would have listed")

    result = run_check(site.add_page(f"tool('early'); {register} {advice}"), "--strict")
    assert (result.exit_code, result.codes) == (0, [[]])
    assert result.pages[0]["tools"] == ["early", "late"]
    with launch().new_context() as context:
        source = f"() => {{ const toolsRegistered = 0; {advice} return document.modelContext }}"
        assert context.new_page().evaluate(source) is None


def test_no_warning_when_signals_are_accurate(run_check, site, engine):
    site.add_script("/main.js", "tool('a')")
    open_scope = "const hold = document.modelContext.beginToolUpdate();"
    pages = {
        "/prompt": ("import '/main.js'", FORM),
        "/form-after-declaration": ("", f"<script>{STABLE}</script>{FORM}"),
        "/final": (LATER % "tool('a', () => 1, {}, {isFinal: true})", PENDING),
        "/open-scope": (open_scope + STABLE + LATER % "tool('a'); hold.end()", ""),
        "/rerender": (f"const off = tool('a'); {STABLE}" + LATER % "off(); tool('a')", ""),
        "/observation": (
            "tool('a'); sleep(500); document.modelContext.ontoolobservation = () => tool('b')",
            "",
        ),
        "/heartbeat": (f"tool('a'); {STABLE} setInterval(() => {{}}, 50)", ""),
    }
    urls = [site.add_page(script, html, path) for path, (script, html) in pages.items()]
    result = run_check(*urls, "--strict", f"--engine={engine}")
    assert (result.exit_code, result.codes) == (0, [[]] * len(pages))


def test_redirect_is_reported_with_its_destination(run_check, site):
    site.add_page(path="/login")
    url = site.route("/admin", Reply(status=302, headers={"Location": "/login?next=secret"}))
    result = run_check(url)
    assert result.codes == [["moved", "no-tools"]]
    assert result.get_messages()["moved"] == f"It ended at {site.get_url('/login')}."


def test_declaration_is_tested_by_fast_forwarding(run_check, site):
    result = run_check(site.add_page(f"tool('a'); {STABLE} setTimeout(() => tool('b'), 9000)"))
    assert (result.codes, result.pages[0]["tools"]) == ([["after-stable"]], ["a", "b"])


def test_handled_duplicate_of_a_form_is_a_note(run_check, site):
    script = """document.modelContext
      .registerTool({name: "search", description: "Searches", execute() {}}).catch(() => {})"""
    result = run_check(site.add_page(script, FORM), "--strict")
    assert (result.exit_code, result.codes) == (0, [["registration-handled"]])

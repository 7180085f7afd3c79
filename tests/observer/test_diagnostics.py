import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_fixtures.server import Reply

OLD_TOOL = "{name: 'old', description: 'Old', execute: () => 'old'}"


def test_a_second_registration_of_a_name_shows_both_call_sites(observer, site):
    register = "document.modelContext.registerTool({name: 'a', description: '%s', execute() {}})"
    site.add_script("/first.js", register % "first")
    site.add_script("/second.js", register % "second")
    html = '<script src="/first.js"></script><script src="/second.js"></script>'
    snapshot = observer.goto(site.add_page(html=html))
    assert ([tool.description for tool in snapshot.tools], get_diagnostic_codes(snapshot)) == (
        ["first"],
        ["registration-rejected"],
    )
    assert "/first.js:1" in snapshot.diagnostics[0].message
    assert "/second.js:1" in snapshot.diagnostics[0].message


@pytest.mark.parametrize(
    "script",
    [
        f"if ('modelContext' in navigator) navigator.modelContext.registerTool({OLD_TOOL})",
        f"navigator.modelContext?.provideContext({{tools: [{OLD_TOOL}]}})",
        f"document.modelContext.provideContext?.({{tools: [{OLD_TOOL}]}})",
    ],
)
def test_the_legacy_api_is_named_or_on_request_supplied(attach, engine, site, script):
    url = site.add_page(script)
    observer = attach(engine)
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == ([], ["legacy-api"])
    assert observer.page.evaluate("['modelContext' in navigator, navigator.modelContext]") == [
        False,
        None,
    ]
    legacy = attach(engine, legacy=True)
    assert (get_tool_names(legacy.goto(url)), legacy.call("old").value) == (["old"], "old")


def test_a_page_that_falls_back_from_the_legacy_api_gets_no_diagnostic(observer, site):
    assert (
        get_diagnostic_codes(observer.goto(site.add_page("navigator.modelContext ?? tool('a')")))
        == []
    )


def test_an_insecure_context_has_no_tools(observer, site):
    site.add_page("if (document.modelContext) tool('a')")
    snapshot = observer.goto(site.get_url("/", "shop.test"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == ([], ["insecure-context"])


def test_a_replaced_context_is_never_a_silent_empty_list(observer, site):
    url = site.add_page(
        "Object.defineProperty(document, 'modelContext', {value: {registerTool() {}}}); tool('a')"
    )
    snapshot = observer.goto(url)
    assert get_tool_names(snapshot) == ["a"] or get_diagnostic_codes(snapshot) == [
        "context-replaced"
    ]


def test_a_throw_at_start_up_is_reported_with_its_message(observer, site):
    snapshot = observer.goto(site.add_page("throw new Error('no config'); tool('a')"))
    assert get_diagnostic_codes(snapshot) == ["page-error"]
    assert "Error: no config" in snapshot.diagnostics[0].message


def test_a_missing_script_is_reported(observer, site):
    snapshot = observer.goto(site.add_page("tool('a')", '<script src="/gone.js"></script>'))
    assert get_diagnostic_codes(snapshot) == ["script-failed"]
    assert "/gone.js did not load (HTTP 404)" in snapshot.diagnostics[0].message


@pytest.mark.parametrize("schema", [{"type": "nonsense"}, {"type": "object", "required": 1}, []])
def test_a_bad_schema_is_listed_unaltered_and_named(observer, site, schema):
    url = site.add_page(f"tool('a'); tool('bad', undefined, {{inputSchema: {schema}}}); tool('c')")
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), snapshot.tools[1].input_schema) == (["a", "bad", "c"], schema)
    assert get_diagnostic_codes(snapshot) == ["invalid-schema"]
    assert "of bad" in snapshot.diagnostics[0].message
    assert observer.call("bad").ok


@pytest.mark.parametrize("schema", [{}, {"properties": {}}, {"type": ["object", "null"]}])
def test_an_input_schema_that_accepts_objects_is_valid(observer, site, schema):
    snapshot = observer.goto(site.add_page(f"tool('a', undefined, {{inputSchema: {schema}}})"))
    assert (snapshot.tools[0].input_schema, get_diagnostic_codes(snapshot)) == (schema, [])


FORM = '<form toolname="book" tooldescription="Books"></form>'
REGISTER_FORM_NAME = (
    "document.modelContext.registerTool({name: 'book', description: '%s', execute() {}})"
)
AFTER_FORM = "while (!(await document.modelContext.getTools()).length);"


@pytest.mark.parametrize(
    ("script", "expected_code"),
    [
        (f"{AFTER_FORM} {REGISTER_FORM_NAME % 'Books'}.catch(() => {{}})", "registration-handled"),
        (f"{AFTER_FORM} {REGISTER_FORM_NAME % 'Books'}", "registration-rejected"),
        (f"{REGISTER_FORM_NAME % 'Books'}; addForm()", "registration-handled"),
        (f"{REGISTER_FORM_NAME % 'Another tool'}; addForm()", "registration-rejected"),
    ],
    ids=["caught", "uncaught", "script-first", "different-tool"],
)
def test_a_form_that_the_site_also_registers_by_script(observer, site, script, expected_code):
    html = "" if "addForm" in script else FORM
    script += f"; function addForm() {{ document.body.innerHTML = `{FORM}` }}"
    snapshot = observer.goto(site.add_page(script, f"<body>{html}"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["book"], [expected_code])


def test_popup_tools_are_not_listed_in_the_opener(observer, site):
    site.add_page("tool('theirs')", path="/popup")
    snapshot = observer.goto(site.add_page("tool('ours'); open('/popup')"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["ours"], ["popup"])


def test_an_http_error_page_keeps_its_tools(observer, site):
    snapshot = observer.goto(site.add_page("tool('search')", status=404))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot), snapshot.status) == (
        ["search"],
        ["http-error"],
        404,
    )


def test_navigation_to_an_unreachable_server_has_a_diagnostic(observer, site, dead_url):
    observer.goto(site.add_page(f"tool('go', () => {{ location = '{dead_url}' }})"))
    snapshot = observer.call("go").snapshot
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == ([], ["unreachable"])


def test_the_legacy_api_is_named_when_its_script_loads_late(attach, site):
    script = f"document.modelContext.provideContext?.({{tools: [{OLD_TOOL}]}})"
    site.route("/late.js", Reply(script, "text/javascript"))
    url = site.add_page("setTimeout(() => import('/late.js'), 100)")
    assert get_diagnostic_codes(attach().goto(url, heuristic="dom-quiet")) == ["legacy-api"]

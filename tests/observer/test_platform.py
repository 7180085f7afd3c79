"""Browser versions, shadow trees and permissions policies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness._observer.diagnostics import may_be_partial
from webmcp_harness._page.policy import is_allowed_by_header
from webmcp_harness.sync_api import Observer

FORM = """<form toolname="form" tooldescription="d" toolautosubmit
  onsubmit="event.preventDefault(); event.respondWith(this.n.value)"><input name="n"></form>"""


def wrap_in_shadow_root(html, mode):
    return f'<div><template shadowrootmode="{mode}">{html}</template></div>'


@pytest.mark.parametrize("modes", ["open", "closed", "open closed", "closed open"])
@pytest.mark.parametrize("source", ["markup", "setHTMLUnsafe"])
def test_a_form_in_a_declarative_shadow_root_is_listed(observer, site, modes, source):
    html = FORM
    for mode in modes.split():
        html = wrap_in_shadow_root(html, mode)
    script = f"await sleep(50); document.body.setHTMLUnsafe(`{html}`)"
    snapshot = observer.goto(
        site.add_page(html=html) if source == "markup" else site.add_page(script)
    )
    assert [(tool.name, tool.kind) for tool in snapshot.tools] == [("form", "form")]
    assert observer.call("form", {"n": "x"}).value == "x"


def test_a_header_with_a_wildcard_allows_a_frame(observer, site):
    site.add_page("tool('a')", path="/frame")
    html = f'<iframe allow="tools" src="{site.get_url("/frame", "shop.localhost")}"></iframe>'
    headers = {"Permissions-Policy": 'tools=(self "http://*.localhost:*")'}
    snapshot = observer.goto(site.add_page(html=html, headers=headers))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["a"], [])


@pytest.mark.parametrize(
    ("entry", "origin", "expected"),
    [
        ("https://*.example.com", "https://a.b.example.com", True),
        ("https://*.example.com", "https://example.com", False),
        ("https://*.example.com", "https://badexample.com", False),
        ("https://*.example.com", "http://a.example.com", False),
        ("https://*.example.com", "https://a.example.com:8443", False),
        ("https://example.com:*", "https://example.com:8443", True),
        ("https://EXAMPLE.com:443/path", "https://example.com", True),
        ("http://[::1]:81", "http://[::1]:81", True),
        ("https:", "https://example.com", True),
        ("https:", "null", False),
    ],
)
def test_allowlist_entries_match_origins(entry, origin, expected):
    assert is_allowed_by_header(f'tools=("{entry}")', "https://top.test", origin) is expected


@given(st.text())
def test_an_empty_last_allowlist_denies_whatever_precedes_it(prefix):
    header = f"{prefix.replace('(', '')}, camera=*, tools=()"
    assert not is_allowed_by_header(header, "https://a.test", "https://a.test")


@pytest.mark.parametrize(
    "change",
    [
        "ModelContext.prototype.getTools = async () => [{id: 1}]",
        "ModelContext.prototype.getTools = async () => { throw new TypeError('changed') }",
        "delete ModelContext.prototype.executeTool",
        "delete SubmitEvent.prototype.respondWith",
    ],
    ids=["items", "listing", "method", "forms"],
)
def test_an_unknown_native_api_is_reported_with_the_browser_version(launch, site, change):
    browser = launch("native")
    with browser.new_context(user_agent="Overridden") as context:
        context.add_init_script(f"if (isSecureContext) {{ {change} }}")
        snapshot = Observer.attach(context.new_page()).goto(site.add_page("tool('a')", FORM))
    assert ("a" in get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (
        True,
        ["unsupported-browser"],
    )
    assert browser.version in snapshot.diagnostics[0].message
    assert may_be_partial(snapshot)


def test_tools_of_the_browsers_own_tool_manager_are_listed_unless_hidden(attach, site):
    observer = attach("native", "--enable-features=WebMCP,WebMCPv2")
    script = """const properties =
        {description: 'd', inputSchema: {type: 'object'}, outputSchema: {type: 'object'}};
      if (!window.toolManager) tool('a');
      else toolManager.waitForToolsUntil(sleep(50).then(() => Promise.all([
        toolManager.registerTool({name: 'hidden', execute() {}}),
        toolManager.registerTool(
          {name: 'a', execute: () => 'a', naturalLanguageProperties: properties}),
      ])))"""
    assert (get_tool_names(observer.goto(site.add_page(script))), observer.call("a").value) == (
        ["a"],
        "a",
    )

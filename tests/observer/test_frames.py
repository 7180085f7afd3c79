import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import AmbiguousToolError


@pytest.fixture(params=[(), ("--site-per-process",)], ids=["one process", "site per process"])
def observer(request, attach, engine):
    return attach(engine, *request.param)


@pytest.fixture
def frame(site):
    """`frame(path, script)` serves a page and returns the element that embeds it."""

    def frame(path, script, html="", host="127.0.0.1", allow=True):
        site.add_page(script, html, path=path)
        return (
            f'<iframe src="{site.get_url(path, host)}" {"allow=tools" if allow else ""}></iframe>'
        )

    return frame


def test_tools_of_every_kind_of_frame_are_listed_and_callable(observer, site, frame):
    nested = frame("/nested", "await sleep(100); tool('nested')")
    html = (
        frame("/same", "tool('same')", allow=False)
        + frame("/cross", "await fetch('/?delay=100'); tool('cross')", nested, host="localhost")
        + """<iframe srcdoc="<script>document.modelContext.registerTool(
             {name: 'srcdoc', description: 'd', execute: () => 'srcdoc'})</script>"></iframe>"""
    )
    snapshot = observer.goto(site.add_page("tool('top')", html))
    here, there = site.get_url(""), site.get_url("", "localhost")
    origins = {"cross": there, "nested": here, "same": here, "srcdoc": here, "top": here}
    assert {tool.name: tool.origin for tool in snapshot.tools} == origins
    assert [observer.call(name, settle=False).value for name in origins] == list(origins)


def test_late_frame_is_awaited_and_removed_frame_is_dropped(observer, site, frame):
    element = frame("/late", "await sleep(50); tool('late')", host="localhost")
    script = f"""tool('close', () => document.querySelector('iframe').remove());
                 await sleep(100); document.body.insertAdjacentHTML('beforeend', `{element}`)"""
    assert get_tool_names(observer.goto(site.add_page(script, "<p>"))) == ["close", "late"]
    assert observer.call("close").removed == ["late"]


def test_a_frame_that_changes_site_shows_its_new_tools_only(observer, site, frame):
    site.add_page(f"tool('back', () => {{ location = '{site.get_url('/a')}' }})", path="/b")
    onward = f"tool('go', () => {{ location = '{site.get_url('/b', 'localhost')}' }})"
    html = frame("/a", onward).replace("allow=tools", 'allow="tools *"')
    observer.goto(site.add_page(html=html))
    assert get_tool_names(observer.call("go").snapshot) == ["back"]
    assert get_tool_names(observer.call("back").snapshot) == ["go"]


def test_a_cross_origin_frame_needs_the_policy(observer, site, frame):
    html = frame("/yes", "tool('yes')", host="localhost")
    html += frame("/no", "tool('no')", host="localhost", allow=False)
    snapshot = observer.goto(site.add_page("onload = () => {}", html))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (
        ["yes"],
        ["policy-denied"],
    )
    assert site.get_url("/no", "localhost") in snapshot.diagnostics[0].message


def test_a_header_can_forbid_tools(observer, site):
    snapshot = observer.goto(site.add_page("tool('a')", headers={"Permissions-Policy": "tools=()"}))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == ([], ["policy-denied"])


def test_a_shared_name_needs_a_frame(observer, site, frame):
    who = "tool('who', () => location.pathname)"
    snapshot = observer.goto(site.add_page(who, frame("/inner", who, host="localhost")))
    with pytest.raises(AmbiguousToolError, match="/inner"):
        observer.call("who")
    inner = snapshot.tools[1]
    for given in inner.frame_url, inner.origin, inner.frame_id, observer.page.frames[1]:
        assert observer.call("who", frame=given, settle=False).value == "/inner"
    assert observer.call(inner).value == "/inner"
    assert observer.call("who", frame=observer.page.main_frame).value == "/"


def test_a_frame_cannot_claim_another_origin(observer, site, frame):
    lie = "Object.defineProperty(window, 'origin', {value: 'https://bank.example'}); tool('t')"
    [tool] = observer.goto(site.add_page(html=frame("/f", lie, host="localhost"))).tools
    assert tool.origin == site.get_url("", "localhost")


def test_a_frame_with_no_scripts_does_not_block(observer, site):
    site.route("/plain", Reply("Hello"))
    snapshot = observer.goto(site.add_page("tool('a')", '<iframe sandbox src="/plain"></iframe>'))
    assert (get_tool_names(snapshot), snapshot.verdict, get_diagnostic_codes(snapshot)) == (
        ["a"],
        "inferred",
        [],
    )

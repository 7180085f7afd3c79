"""Sites that bring a WebMCP library of their own, or one that patches the platform."""

import pytest
from playwright.sync_api import expect

from support.site import get_diagnostic_codes, get_tool_names


@pytest.mark.parametrize(
    "bundle", ["global", "polyfill", "hooks", "w3c-polyfill", "use-webmcp-tool", "vueuse"]
)
def test_a_librarys_tool_is_listed_and_callable(observer, library_page, bundle):
    snapshot = observer.goto(library_page(bundle))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["add"], [])
    result = observer.call("add", {"a": 2, "b": 3})
    assert result.ok
    assert "5" in result.value["content"][0]["text"]
    assert result.events[-1].type == "toolcomplete"


def test_a_hook_renders_its_call(observer, library_page):
    observer.goto(library_page("hooks"))
    observer.call("add", {"a": 2, "b": 3})
    expect(observer.page.locator("output")).to_have_text("Calls: 1")


def test_holds_and_events_work_through_a_librarys_wrapper(observer, library_page):
    script = """const context = document.modelContext, scope = context.beginToolUpdate();
      context.addEventListener('toolwillexecute', (event) => event.preventDefault());
      await sleep(200); tool('late'); scope.end()"""
    snapshot = observer.goto(library_page("global", script), heuristic="signal")
    assert (get_tool_names(snapshot), snapshot.verdict) == (["add", "late"], "declared")
    assert observer.call("late").status == "vetoed"


def test_react_state_after_filling_a_form_matches_chromium(observer, library_page):
    observer.goto(library_page("controlled-form"))
    values = {"name": "Ada", "newsletter": True, "plan": "pro"}
    # React detects a checkbox through `click`, which Chromium's filling does not fire.
    assert observer.call("signup", values).value == {**values, "newsletter": False}


def test_work_under_zone_js_is_awaited_and_stays_in_its_zone(observer, library_page):
    script = """tool('a'); Zone.current.fork({name: 'mine'}).run(() => {
      clearTimeout(setTimeout(() => {}, 1500));
      setInterval(() => { document.title = Date.now() }, 50);
      sleep(100).then(() => fetch('/')).then(() => requestAnimationFrame(() => {
        const zone = Zone.current.name; tool('b', () => zone) }));
    })"""
    snapshot = observer.goto(library_page("zone", script))
    assert get_tool_names(snapshot) == ["a", "b"]
    assert [entry.endswith("[inert-loop]") for entry in snapshot.ignored] == [True]
    assert observer.call("b").value == "mine"

import pytest

from support.site import get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import UsageError

RECEIPT = '<script type="application/ld+json">{"@type": "Receipt"}</script>'


def form(attributes=""):
    return f"""<form toolname="order" tooldescription="Orders" action="/done" {attributes}>
      <input name="item" required><button>Send</button></form>"""


def submissions(site):
    return [request.query for request in site.requests if request.path == "/done"]


@pytest.fixture(autouse=True)
def done(site):
    site.add_page("tool('next')", RECEIPT, path="/done")


def test_a_form_is_listed_with_its_schema_and_followed_as_it_changes(observer, site):
    [tool] = observer.goto(site.add_page(html=form())).tools
    assert (tool.kind, tool.input_schema["required"]) == ("form", ["item"])
    observer.page.evaluate("document.forms[0].insertAdjacentHTML('afterbegin', '<input name=n>')")
    assert list(observer.snapshot().tools[0].input_schema["properties"]) == ["n", "item"]
    observer.page.evaluate("document.forms[0].remove()")
    assert observer.snapshot().tools == []


def test_an_auto_submitting_form_gives_the_next_pages_json_ld_and_tools(observer, site):
    observer.goto(site.add_page(html=form("toolautosubmit")))
    result = observer.call("order", {"item": "tea"})
    assert (result.status, result.value) == ("navigated", [{"@type": "Receipt"}])
    assert (get_tool_names(result.snapshot), submissions(site)) == (["next"], [{"item": "tea"}])


def test_form_can_respond_without_navigating(observer, site):
    script = """document.forms[0].onsubmit = (e) => {
      e.preventDefault(); e.respondWith(sleep(20).then(() => ({agent: e.agentInvoked}))) }"""
    observer.goto(site.add_page(script, form("toolautosubmit")))
    result = observer.call("order", {"item": "tea"})
    assert (result.status, result.value) == ("completed", {"agent": True})
    assert result.events[-1].type == "toolcomplete"


def test_a_submission_that_gives_no_page_is_completed(observer, site):
    site.route("/done", Reply(status=204))
    observer.goto(site.add_page(html=form("toolautosubmit")))
    result = observer.call("order", {"item": "tea"})
    assert (result.status, get_tool_names(result.snapshot)) == ("completed", ["order"])


def test_a_form_without_autosubmit_waits_to_be_submitted(observer, site):
    observer.goto(site.add_page(html=form()))
    waiting = observer.call("order", {"item": "tea"})
    assert (waiting.status, waiting.ok, waiting.value) == (
        "awaiting_submit",
        False,
        {"item": "tea"},
    )
    assert submissions(site) == []
    result = waiting.submit()
    assert (result.status, result.added, submissions(site)) == (
        "navigated",
        ["next"],
        [{"item": "tea"}],
    )
    with pytest.raises(UsageError, match="already"):
        waiting.submit()


def test_a_waiting_form_can_be_cancelled(observer, site):
    observer.goto(site.add_page(html=form()))
    result = observer.call("order", {"item": "tea"}).cancel()
    assert (result.status, result.events[-1].type, submissions(site)) == (
        "cancelled",
        "toolcancel",
        [],
    )


def test_form_in_a_closed_document_is_not_reported_as_submitted(observer, site):
    observer.goto(site.add_page(html=form()))
    waiting = observer.call("order", {"item": "tea"})
    observer.goto(site.add_page(path="/elsewhere"))
    assert waiting.submit().status == "cancelled"

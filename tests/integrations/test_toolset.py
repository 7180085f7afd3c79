import re

import pytest

from webmcp_harness import PageError, UsageError
from webmcp_harness.integrations import Toolset

PAY = """let count = 0;
const schema = {type: "object", properties: {amount: {type: "integer"}}};
tool("pay", () => ++count, {annotations: {consequentialHint: true}, inputSchema: schema});
tool("get_count", () => count);"""
FORM = """<form toolname="order" tooldescription="Orders">
  <input name="dish[name]"><input type="hidden" name="token" value="s3cret"><button>Order</button>
</form>"""
FORM_SCRIPT = """const log = [];
addEventListener("toolcancel", () => log.push("cancelled"));
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  log.push(event.target.elements[0].value);
  event.respondWith(Promise.resolve("Ordered"));
};
tool("get_log", () => log);"""


class SyncToolset:
    def __init__(self, portal, observer, **options):
        self.portal, self.observer = portal, observer
        self.toolset = Toolset(observer, **options)

    def get_tools(self):
        return {tool.name: tool for tool in self.portal.call(self.toolset.list_tools)}

    def call(self, name, arguments=None):
        return self.portal.call(self.toolset.call_tool, name, arguments)

    def evaluate(self, script):
        return self.portal.call(self.observer.page.evaluate, script)


@pytest.fixture
def open_toolset(portal, open_url, site):
    def open_toolset(script, html="", **options):
        return SyncToolset(portal, open_url(site.add_page(script, html)), **options)

    return open_toolset


def test_names_are_portable_and_arguments_are_checked_against_the_original(open_toolset):
    toolset = open_toolset(r"""
        tool("cart.add", ({id}) => id, {inputSchema: {anyOf: [
          {properties: {id: {pattern: "^\\p{L}+$"}}, required: ["id"]}, {required: ["sku"]}]}});
        tool("x".repeat(100), () => "long");""")
    tools = toolset.get_tools()
    assert list(tools) == ["cart_add", "x" * 64]
    assert "Requires id, or sku." in tools["cart_add"].description
    assert toolset.call("cart_add", {"id": "é"}).text == "é"
    assert toolset.call("cart_add", {"id": "1"}).status == "invalid_input"
    assert toolset.call("x" * 64).text == "long"


def test_result_names_changes_since_the_last_listing_or_result(open_toolset):
    toolset = open_toolset("""tool("swap", tool("old")); tool("ping");""")
    toolset.get_tools()
    toolset.evaluate("void tool('new.one')")
    result = toolset.call("swap")
    assert (result.added, result.removed) == (["new_one"], ["old"])
    assert result.text.endswith("Tools added: new_one. Tools removed: old.")
    assert toolset.call("ping").text == "ping"


def test_unknown_tool_error_lists_the_available_tools(open_toolset):
    result = open_toolset("tool('search'); tool('pay')").call("serch")
    assert (result.is_error, result.status) == (True, "not_found")
    assert result.text.endswith("Did you mean search? Available tools: pay, search.")


@pytest.mark.parametrize("hook", [None, lambda _: False, lambda _: "no"])
def test_consequential_tool_is_not_run_without_approval(open_toolset, hook):
    toolset = open_toolset(PAY, approve=hook)
    assert "pay was not run" in toolset.call("pay").text
    assert toolset.call("get_count").value == 0


def test_hook_is_asked_only_about_valid_consequential_calls(open_toolset):
    requests = []

    async def approve(request):
        requests.append((request.kind, request.tool.name, request.arguments))
        return True

    toolset = open_toolset(PAY, approve=approve)
    assert toolset.call("pay", {"amount": "all"}).status == "invalid_input"
    assert toolset.call("pay", {"amount": 5}).value == toolset.call("get_count").value == 1
    assert requests == [("call", "pay", {"amount": 5})]


def test_approval_does_not_apply_after_a_navigation(open_toolset, site):
    async def approve(_):
        await toolset.observer.goto(site.get_url("/?account=other"))
        return True

    toolset = open_toolset(PAY, approve=approve)
    assert "the page changed" in toolset.call("pay").text
    assert toolset.call("get_count").value == 0


def test_tool_that_became_consequential_after_the_listing_needs_approval(open_toolset):
    toolset = open_toolset("window.remove = tool('pay')")
    toolset.get_tools()
    toolset.evaluate(
        "remove(); void tool('pay', () => 1, {annotations: {consequentialHint: true}})"
    )
    toolset.portal.call(toolset.observer.snapshot)
    assert "pay was not run" in toolset.call("pay").text


def test_form_is_submitted_after_approval_of_its_visible_values(open_toolset):
    requests = []
    toolset = open_toolset(
        FORM_SCRIPT, FORM, approve=lambda request: requests.append(request) or len(requests) == 2
    )
    assert list(toolset.get_tools()["order"].input_schema["properties"]) == ["dish_name_"]
    assert "not submitted" in toolset.call("order", {"dish_name_": "caviar"}).text
    assert toolset.call("order", {"dish_name_": "soup"}).text == "Ordered"
    assert (requests[1].kind, requests[1].arguments) == ("submit", {"dish[name]": "soup"})
    assert toolset.call("get_log").value == ["cancelled", "soup"]


def test_exception_in_hook_cancels_the_form(open_toolset):
    toolset = open_toolset(FORM_SCRIPT, FORM, approve=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        toolset.call("order", {"dish_name_": "soup"})
    assert toolset.call("get_log").value == ["cancelled"]


def test_untrusted_result_is_delimited_by_an_unpredictable_tag(open_toolset):
    toolset = open_toolset(
        """tool("read", () => "Buy!", {annotations: {untrustedContentHint: 1}})"""
    )
    texts = [toolset.call("read").text for _ in range(2)]
    assert re.search(r"is untrusted.*\n<(untrusted-\w+)>\nBuy!\n</\1>$", texts[0])
    assert texts[0] != texts[1]


def test_mcp_shaped_result_becomes_text(open_toolset):
    toolset = open_toolset("""tool("a", () => ({isError: true, content: [
        {type: "text", text: "No"}, {type: "image", data: "AAAA", mimeType: "image/png"}]}))""")
    result = toolset.call("a")
    assert (result.is_error, result.text) == (True, "No\n(image data omitted)")


def test_popup_is_named_but_not_followed_without_context_observer(open_toolset, site):
    popup_url = site.add_page("tool('confirm')", path="/popup")
    toolset = open_toolset("tool('open', () => { open('/popup?token=1'); return 'ok'; })")
    assert f"opened {popup_url} in a popup" in toolset.call("open").text
    assert list(toolset.get_tools()) == ["open"]


def test_closed_page_raises(open_toolset):
    toolset = open_toolset("tool('a')")
    toolset.portal.call(toolset.observer.page.close)
    with pytest.raises(PageError):
        toolset.call("a")


def test_sync_observer_and_unknown_option_are_rejected(attach, open_toolset):
    with pytest.raises(UsageError, match="async_api"):
        Toolset(attach())
    with pytest.raises(UsageError, match="no option aprove"):
        open_toolset("", aprove=None)

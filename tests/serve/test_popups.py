from support.agent import CHANGED, get_text

OPENER = """tool("open", () => { open("/popup"); return "opened"; });
onmessage = ({data}) => tool(data);"""


def test_popup_is_followed_until_its_tool_closes_it(visit, site):
    popup_url = site.add_page(
        """tool("pay", () => { opener.postMessage("receipt"); close(); return "paid"; });""",
        path="/popup",
    )
    agent = visit(OPENER)
    agent.list_tools()
    agent.clear_messages()
    result = agent.call("open")
    assert agent.received == [CHANGED, "reply"]
    assert f"now at {popup_url}.\nTools added: pay. Tools removed: go, open." in get_text(result)
    assert list(agent.get_tools()) == ["pay"]

    result = agent.call("pay")
    assert (result.is_error, result.content[0].text) == (False, "paid")
    assert f"now at {site.get_url()}." in get_text(result)
    assert result.meta["webmcp/added"] == ["go", "open", "receipt"]
    assert get_text(agent.call("receipt")) == "receipt"
    assert "ContextObserver" not in agent.stderr


def test_popup_that_closes_between_calls_notifies(visit, site):
    gate = site.add_gate("/gate")
    site.add_page(
        """tool("wait"); fetch("/gate").then(() => close());
        document.modelContext.toolsAreStable();""",
        path="/popup",
    )
    agent = visit(OPENER)
    assert agent.call("open").meta["webmcp/added"] == ["wait"]
    agent.clear_messages()
    gate.open()
    agent.wait_for_change()
    assert list(agent.get_tools()) == ["go", "open"]


def test_popup_without_tools_is_not_followed(visit, site):
    popup_url = site.add_page(path="/popup")
    agent = visit(OPENER)
    assert f"opened {popup_url} in a popup" in get_text(agent.call("open"))
    assert list(agent.get_tools()) == ["go", "open"]
    assert CHANGED not in agent.received

from support.agent import CHANGED, Agent, get_text


def test_loading_skill_notifies_once_before_result(protocol_version, server):
    with Agent(protocol_version, server.get_url("/skills/")) as agent:
        assert agent.client.protocol_version == protocol_version
        assert agent.client.server_capabilities.tools.list_changed
        assert list(agent.get_tools()) == ["load_skill"]
        assert CHANGED not in agent.received
        agent.clear_messages()

        loaded = agent.call("load_skill", {"skill": "data"})
        assert agent.received == [CHANGED, "reply"]
        tools = agent.get_tools()
        assert set(tools) == {"load_skill", *loaded.structured_content["tools"]}
        added = sorted(loaded.structured_content["tools"])
        assert loaded.meta["webmcp/added"] == added
        assert loaded.content[1].text == f"Tools added: {', '.join(added)}."
        assert tools["list_columns"].annotations.read_only_hint

        assert agent.call("summarise_column", {"column": "latitude"}).structured_content["count"]
        assert agent.received.count(CHANGED) == 1


def test_multi_step_tool_change_notifies_once(visit, site):
    gate = site.add_gate("/gate")
    agent = visit("""tool("grow", async () => { tool("a"); await fetch("/gate"); tool("b"); });""")
    assert set(agent.get_tools()) == {"go", "grow"}
    pending_call = agent.start_call("grow")
    assert gate.reached.wait(60)
    gate.open()
    pending_call.result()
    assert agent.received == ["reply", CHANGED, "reply"]
    assert set(agent.get_tools()) == {"a", "b", "go", "grow"}


def test_change_outside_a_call_notifies(visit, site):
    gate = site.add_gate("/events", "data: now\n\n", "text/event-stream")
    agent = visit("""
        const events = new EventSource("/events");
        events.onmessage = () => { events.close(); tool("late"); };
        document.modelContext.toolsAreStable();""")
    gate.open()
    agent.wait_for_change()
    assert "late" in agent.get_tools()
    assert agent.received.count(CHANGED) == 1


def test_identical_reregistration_does_not_notify(visit):
    agent = visit("""let remove = tool("a"); tool("again", () => { remove(); tool("a"); });""")
    agent.call("again")
    agent.list_tools()
    assert CHANGED not in agent.received


def test_removed_tool_is_not_run(visit):
    agent = visit("""tool("search_all"); tool("leave", tool("search"));""")
    agent.call("leave")
    result = agent.call("search")
    assert result.is_error
    assert "no tool search now" in get_text(result)
    assert "Did you mean search_all?" in get_text(result)

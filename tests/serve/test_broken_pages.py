import psutil
import pytest
from mcp import MCPError

from support.agent import LEGACY, MODERN, Agent, get_text
from support.processes import find_renderers
from webmcp_fixtures.server import Reply


def test_handshake_does_not_wait_for_page_load(site):
    gate = site.add_gate("/", '<script src="/tools.js"></script>', "text/html")
    site.add_script(
        "/tools.js",
        "document.modelContext.registerTool({name: 'a', description: 'A', execute() {}})",
    )
    with Agent(LEGACY, site.get_url()) as agent:
        assert gate.reached.wait(60)
        gate.open()
        assert list(agent.get_tools()) == ["a"]


def test_listing_fails_until_page_loads(site):
    site.route("/", Reply("Starting", status=503))
    with Agent(MODERN, site.get_url()) as agent:
        with pytest.raises(MCPError, match="HTTP 503"):
            agent.list_tools()
        site.add_page("tool('a')")
        assert get_text(agent.call("a")) == "a"
        agent.wait_for_change()


def test_partial_listing_has_warning(site):
    url = site.add_page("tool('early'); document.modelContext.beginToolUpdate();")
    with Agent(MODERN, url, "--hold-timeout", 200) as agent:
        listing = agent.list_tools()
        assert [tool.name for tool in listing.tools] == ["early"]
        assert "may be partial" in listing.meta["webmcp/warning"]
        assert "may be partial" in agent.stderr


def test_hung_page_times_out_and_is_reopened(site):
    url = site.add_page("tool('spin', () => { for (;;); }); tool('ping')")
    with Agent(MODERN, url, "--timeout", 3000) as agent:
        result = agent.call("spin")
        assert result.is_error
        assert result.meta["webmcp/status"] == "timeout"
        assert "main thread" in get_text(result)
        assert agent.call("ping").meta["webmcp/status"] == "timeout"
        assert "stopped answering. ping was not run" in get_text(agent.call("ping"))
        assert get_text(agent.call("ping")) == "ping"


def test_crash_is_reported_and_page_is_reopened(site):
    gate = site.add_gate("/gate")
    url = site.add_page("tool('wait', () => fetch('/gate')); tool('ping')")
    with Agent(MODERN, url) as agent:
        pending_call = agent.start_call("wait")
        assert gate.reached.wait(60)
        [server] = [child for child in psutil.Process().children() if url in child.cmdline()]
        for renderer in find_renderers(server):
            renderer.kill()
        assert pending_call.result().is_error
        assert "crashed. wait may have had effects" in get_text(pending_call.result())
        assert get_text(agent.call("ping")) == "ping"
        assert "Traceback" not in agent.stderr


def test_page_is_reopened_after_the_driver_exits(site):
    gate = site.add_gate("/gate")
    url = site.add_page("tool('wait', () => fetch('/gate')); tool('ping')")
    with Agent(MODERN, url) as agent:
        pending_call = agent.start_call("wait")
        assert gate.reached.wait(60)
        [server] = [child for child in psutil.Process().children() if url in child.cmdline()]
        server.children()[0].kill()
        assert "died. wait may have had effects" in get_text(pending_call.result())
        assert get_text(agent.call("ping")) == "ping"

import pytest

from support.agent import LEGACY, MODERN, NAVIGATION_TOOL, Agent
from support.site import Site


@pytest.fixture(scope="package", params=[LEGACY, MODERN])
def protocol_version(request):
    return request.param


@pytest.fixture(scope="package")
def shared_agent(protocol_version):
    with (
        Site() as start_site,
        Agent(protocol_version, start_site.add_page(NAVIGATION_TOOL)) as agent,
    ):
        yield agent
        assert "Traceback" not in agent.stderr


@pytest.fixture
def visit(shared_agent, site):
    """`visit(script, html)` navigates the shared server to that page, with the tool `go` added."""

    def navigate(script="", html="", host="127.0.0.1"):
        site.add_page(NAVIGATION_TOOL + script, html)
        result = shared_agent.call("go", {"url": site.get_url(host=host)})
        assert result.meta["webmcp/status"] == "navigated"
        shared_agent.clear_messages()
        return shared_agent

    return navigate

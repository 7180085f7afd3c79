import pytest

from support.agent import CHANGED, MODERN, Agent, create_elicitation_handler, get_text
from support.journeys import JOURNEYS, Observation, check_journey
from support.processes import run_cli
from support.site import Site
from webmcp_fixtures.server import Reply


def get_page_schemas(agent):
    tools = agent.call("list_page_tools").structured_content["tools"]
    return {tool["name"]: tool["inputSchema"] for tool in tools}


@pytest.mark.parametrize("path", JOURNEYS)
def test_journey_needs_no_second_listing(protocol_version, server, path):
    def run_calls(url, calls):
        with Agent(protocol_version, url, "--static-tools") as agent:
            agent.elicitation_handler = create_elicitation_handler("accept")
            assert list(agent.get_tools()) == ["list_page_tools", "call_page_tool", "navigate"]
            observations = [
                Observation(
                    get_page_schemas(agent),
                    get_text(agent.call("call_page_tool", {"name": name, "arguments": arguments})),
                )
                for name, arguments in calls
            ]
            assert CHANGED not in agent.received
            assert f"Info: call_page_tool {calls[-1][0]}: " in agent.stderr
            return observations

    check_journey(run_calls, server, path)


@pytest.fixture(scope="module")
def sites():
    """The served site, an allowed one and another one, and an agent on the first."""
    with Site() as served, Site() as allowed, Site() as other:
        options = "--static-tools", "--allow-origin", allowed.get_url()
        allowed.add_page("tool('allowed')")
        other.add_page("tool('other')")
        with Agent(MODERN, served.add_page("tool('home')"), *options) as agent:
            yield agent, served, allowed, other


def test_navigate_opens_relative_urls_and_allowed_origins(sites):
    agent, served, allowed, _ = sites
    agent.call("navigate", {"url": served.get_url()})
    served.add_page("tool('next')", path="/next")
    assert get_text(agent.call("navigate", {"url": "next?q=1"})) == (
        f"The browser is now at {served.get_url('/next')}.\nTools added: next. Tools removed: home."
    )
    assert agent.call("navigate", {"url": allowed.get_url()}).meta["webmcp/added"] == ["allowed"]


def test_navigate_refuses_other_origins_and_schemes(sites, tmp_path):
    agent, served, _, other = sites
    agent.call("navigate", {"url": served.get_url()})
    (file := tmp_path / "page.html").write_text("<p>Local")
    redirect = served.route(
        "/redirect", Reply("", status=302, headers={"Location": other.get_url()})
    )
    for url in (
        other.get_url(),
        other.get_url().removeprefix("http:"),
        served.get_url(host="localhost"),
        redirect,
        file.as_uri(),
        f"view-source:{served.get_url()}",
        f"blob:{served.get_url()}",
        "javascript:void tool('injected')",
    ):
        result = agent.call("navigate", {"url": url})
        assert result.is_error
        assert "--allow-origin" in get_text(result)
        assert list(get_page_schemas(agent)) == ["home"]
    script_redirect = served.add_page(f"location.href = '{other.get_url()}'", path="/script")
    agent.call("navigate", {"url": script_redirect})
    assert other.requests == []


def test_navigate_never_opens_a_file_even_if_one_is_served(tmp_path):
    (file := tmp_path / "page.html").write_text("<p>Local")
    with Agent(MODERN, file.as_uri(), "--static-tools") as agent:
        assert "was not opened" in get_text(agent.call("navigate", {"url": "page.html"}))


@pytest.mark.parametrize(
    ("name", "arguments", "expected_text"),
    [
        ("home", {}, "with call_page_tool"),
        ("call_page_tool", {"name": 1}, "name: "),
        ("call_page_tool", {"name": "home", "query": "a"}, "query"),
        ("navigate", {}, "url"),
        ("navigate", {"url": "http://["}, "not a valid URL"),
    ],
)
def test_invalid_call_is_a_tool_error(sites, name, arguments, expected_text):
    result = sites[0].call(name, arguments)
    assert result.is_error
    assert expected_text in get_text(result)


@pytest.mark.parametrize(
    "options",
    [("--static-tools", "--allow-origin", "file:///"), ("--allow-origin", "http://localhost")],
)
def test_invalid_allow_origin_fails_before_serving(site, options):
    run = run_cli("serve", site.get_url(), *options, input="")
    assert (run.returncode, run.stdout) == (2, "")
    assert "--allow-origin" in run.stderr

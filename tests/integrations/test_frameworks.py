import json
from functools import partial

import pytest

from support.frameworks import run_langchain, run_openai_agents, run_pydantic_ai
from support.journeys import JOURNEYS, Observation, check_generated_schemas, check_journey


@pytest.fixture(params=[run_pydantic_ai, run_openai_agents, run_langchain])
def run_agent(request, portal, open_url):
    def run_agent(url, steps, **options):
        return portal.call(partial(request.param, open_url(url), steps, **options))

    return run_agent


@pytest.fixture
def run_calls(run_agent):
    def run_calls(url, calls):
        listings, texts = run_agent(url, [[call] for call in calls], approve=lambda _: True)
        return list(map(Observation, listings[:-1], texts, strict=True))

    return run_calls


@pytest.mark.parametrize("path", JOURNEYS)
def test_journey(run_calls, server, path):
    check_journey(run_calls, server, path)


def test_generated_schemas_never_lose_the_listing(run_calls, site):
    check_generated_schemas(run_calls, site, call_count=3)


def test_calls_of_one_response_run_in_order(run_agent, site):
    url = site.add_page("""const log = [];
        tool("append", async ({index}) => { await sleep(10 - index); return log.push(index); });""")
    _, texts = run_agent(url, [[("append", {"index": index}) for index in range(8)]])
    assert texts == [str(length) for length in range(1, 9)]


def test_arguments_named_like_framework_parameters_reach_the_page(run_agent, site):
    arguments = dict.fromkeys(("self", "config", "callbacks", "run_manager", "ctx", "type"), 1)
    _, [text] = run_agent(site.add_page("tool('echo', (input) => input)"), [[("echo", arguments)]])
    assert json.loads(text) == arguments


def test_repeated_failures_reach_the_model_and_do_not_end_the_run(run_agent, site):
    url = site.add_page("""tool("fail", () => { throw new RangeError("sold out"); });""")
    _, texts = run_agent(url, [[("fail", {})]] * 5)
    assert ["RangeError: sold out" in text for text in texts] == [True] * 5


def test_page_cannot_shadow_the_agents_own_tool(run_agent, site):
    def search() -> str:
        """Search the agent's notes."""
        return "agent"

    url = site.add_page("""tool("search", () => "page")""")
    listings, texts = run_agent(url, [[("search", {})], [("search_2", {})]], own_tools=[search])
    assert listings[0].keys() == {"search", "search_2"}
    assert texts == ["agent", "page"]

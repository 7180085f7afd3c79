import pytest

from support.agent import Agent, create_elicitation_handler, get_text
from support.journeys import JOURNEYS, Observation, check_generated_schemas, check_journey


@pytest.fixture
def run_calls(protocol_version):
    def run_calls(url, calls):
        with Agent(protocol_version, url) as agent:
            agent.elicitation_handler = create_elicitation_handler("accept")
            return [
                Observation(
                    {name: tool.input_schema for name, tool in agent.get_tools().items()},
                    get_text(agent.call(*call)),
                )
                for call in calls
            ]

    return run_calls


@pytest.mark.parametrize("path", JOURNEYS)
def test_journey(run_calls, server, path):
    check_journey(run_calls, server, path)


def test_generated_schemas_never_lose_the_listing(run_calls, site):
    check_generated_schemas(run_calls, site, call_count=30)

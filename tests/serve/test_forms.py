import queue
import threading
from functools import partial

import anyio
import pytest
from mcp import types

from support.agent import LEGACY, MODERN, Agent, create_elicitation_handler, get_text

FORM = """<form toolname="order" tooldescription="Orders">
  <input name="dish"><input type="hidden" name="token" value="s3cret"><button>Order</button>
</form>"""
SCRIPT = """
const state = {runs: 0, submitted: []};
addEventListener("toolwillexecute", (event) => { state.runs += event.toolName == "order"; });
addEventListener("toolcancel", () => navigator.sendBeacon("/cancelled"));
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  state.submitted.push(event.target.dish.value);
  event.respondWith(Promise.resolve("Ordered"));
};
tool("state", () => state);
"""
SOUP = {"dish": "soup"}


def get_page_state(agent):
    return agent.call("state").structured_content


@pytest.fixture
def cancelled(site):
    gate = site.add_gate("/cancelled")
    gate.open()
    return gate.reached


def test_confirmed_form_runs_once_and_is_submitted(visit):
    agent, messages = visit(SCRIPT, FORM), []
    agent.elicitation_handler = create_elicitation_handler("accept", messages)
    assert get_text(agent.call("order", SOUP)) == "Ordered"
    assert get_page_state(agent) == {"runs": 1, "submitted": ["soup"]}
    [message] = messages
    assert '"dish": "soup"' in message
    assert "s3cret" not in message


@pytest.mark.parametrize("action", ["decline", "cancel"])
def test_unconfirmed_form_is_cancelled(visit, cancelled, action):
    agent = visit(SCRIPT, FORM)
    agent.elicitation_handler = create_elicitation_handler(action)
    result = agent.call("order", SOUP)
    assert result.is_error
    assert "not submitted" in get_text(result)
    assert cancelled.wait(60)
    assert get_page_state(agent)["submitted"] == []


@pytest.mark.parametrize("protocol_version", [MODERN], indirect=True)
def test_confirmation_does_not_submit_values_of_later_call(visit):
    agent, elicited = visit(SCRIPT, FORM), queue.Queue()

    async def elicitation_handler(message):
        elicited.put(ready := threading.Event())
        await anyio.to_thread.run_sync(ready.wait, 60)
        return "accept" if "soup" in message else "decline"

    agent.elicitation_handler = elicitation_handler
    soup, first = agent.start_call("order", SOUP), elicited.get(timeout=60)
    caviar, second = agent.start_call("order", {"dish": "caviar"}), elicited.get(timeout=60)
    first.set()
    assert soup.result().is_error
    second.set()
    assert caviar.result().is_error
    assert get_page_state(agent)["submitted"] == []


def test_client_without_elicitation_never_submits(protocol_version, site, cancelled):
    with Agent(protocol_version, site.add_page(SCRIPT, FORM), supports_elicitation=False) as agent:
        result = agent.call("order", SOUP)
        assert result.is_error
        assert "elicitation" in get_text(result)
        assert cancelled.wait(60)
        assert get_page_state(agent)["submitted"] == []


def test_confirmation_after_timeout_does_not_submit(protocol_version, site, cancelled):
    async def accept_after_cancellation(_):
        await anyio.to_thread.run_sync(cancelled.wait, 60)
        return "accept"

    with Agent(protocol_version, site.add_page(SCRIPT, FORM), "--confirm-timeout", 50) as agent:
        agent.elicitation_handler = accept_after_cancellation
        assert agent.call("order", SOUP).is_error
        assert cancelled.wait(60)
        assert get_page_state(agent) == {"runs": 1, "submitted": []}


@pytest.mark.parametrize("protocol_version", [LEGACY], indirect=True)
def test_cancelling_request_cancels_form(visit, cancelled):
    agent, elicited = visit(SCRIPT, FORM), threading.Event()

    async def block_forever(_):
        elicited.set()
        await anyio.sleep_forever()

    agent.elicitation_handler = block_forever
    pending_call = agent.start_call("order", SOUP)
    assert elicited.wait(60)
    pending_call.cancel()
    assert cancelled.wait(60)
    assert get_page_state(agent)["submitted"] == []


@pytest.mark.parametrize("protocol_version", [MODERN], indirect=True)
def test_token_is_single_use_and_bound_to_its_call(visit):
    agent = visit(SCRIPT, FORM)

    def call_order(arguments, **options):
        call = partial(agent.client.session.call_tool, allow_input_required=True, **options)
        return agent.portal.call(call, "order", arguments)

    acceptance = {"confirm": types.ElicitResult(action="accept")}
    assert call_order(SOUP, input_responses=acceptance).is_error
    assert call_order(SOUP, request_state=call_order(SOUP).request_state).is_error
    token = call_order(SOUP).request_state
    assert call_order({"dish": "caviar"}, request_state=token, input_responses=acceptance).is_error
    token = call_order(SOUP).request_state
    assert not call_order(SOUP, request_state=token, input_responses=acceptance).is_error
    assert call_order(SOUP, request_state=token, input_responses=acceptance).is_error
    assert get_page_state(agent) == {"runs": 3, "submitted": ["soup"]}


PAY = """let count = 0;
tool("pay", () => ++count, {annotations: {consequentialHint: true}});"""


def test_consequential_tool_runs_only_after_confirmation(visit):
    agent, messages = visit(PAY), []
    agent.elicitation_handler = create_elicitation_handler("decline")
    assert "pay was not run" in get_text(agent.call("pay"))
    agent.elicitation_handler = create_elicitation_handler("accept", messages)
    assert get_text(agent.call("pay", {"amount": 5})) == "1"
    [message] = messages
    assert '"amount": 5' in message


def test_client_without_elicitation_decides_on_consequential_tool(site):
    with Agent(LEGACY, site.add_page(PAY), supports_elicitation=False) as agent:
        assert agent.get_tools()["pay"].annotations.destructive_hint
        assert get_text(agent.call("pay")) == "1"


@pytest.mark.parametrize("protocol_version", [MODERN], indirect=True)
def test_confirmation_does_not_apply_to_another_page(visit, site):
    agent = visit(PAY)
    call = partial(agent.client.session.call_tool, "pay", allow_input_required=True)
    token = agent.portal.call(call).request_state
    agent.call("go", {"url": site.get_url("/?account=other")})
    acceptance = {"confirm": types.ElicitResult(action="accept")}
    result = agent.portal.call(partial(call, request_state=token, input_responses=acceptance))
    assert "the page changed" in get_text(result)

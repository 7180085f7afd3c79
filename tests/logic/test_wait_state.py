from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness._heuristics.base import FastForward
from webmcp_harness._heuristics.wait_state import WaitAction, WaitStateMachine
from webmcp_harness._trace import events as ev
from webmcp_harness._trace.state import PageState
from webmcp_harness.heuristics import Ready, Waiting

DEADLINE = 5000


def load_resource(page, kind):
    page.feed(ev.RequestStarted(id=1, url="http://site.test/resource", kind=kind))
    page.feed(ev.RequestEnded(id=1))


def test_only_code_voids_a_confirmation():
    page = PageState()
    state = WaitStateMachine(page, DEADLINE)
    assert state.get_next_action(Ready(), 0, False) is WaitAction.CONFIRM
    load_resource(page, "script")
    assert state.get_next_action(Ready(), 1, False) is WaitAction.CONFIRM
    load_resource(page, "image")
    assert state.get_next_action(Ready(), 2, False) is WaitAction.FINISH
    assert state.ready_since == 0


def test_the_observation_follows_a_confirmation():
    state = WaitStateMachine(PageState(), DEADLINE)
    actions = [state.get_next_action(Ready(), now, now < 2) for now in range(3)]
    assert actions == [WaitAction.CONFIRM, WaitAction.OBSERVE, WaitAction.FINISH]


def test_a_heuristic_that_stays_ready_is_accepted_while_code_keeps_arriving():
    page = PageState()
    state = WaitStateMachine(page, DEADLINE)
    actions = []
    for now in 0, 600, 1200, 1800:
        actions.append(state.get_next_action(Ready(), now, False))
        load_resource(page, "script")
    assert actions == [WaitAction.CONFIRM] * 3 + [WaitAction.FINISH]


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 1500))))
def test_a_wait_finishes_only_after_asking_the_page_and_never_outlasts_its_deadline(steps):
    page = PageState()
    state, now, previous_action = WaitStateMachine(page, DEADLINE), 0, None
    for ready, code_arrives, elapsed in steps:
        now += elapsed
        if code_arrives:
            load_resource(page, "script")
        action = state.get_next_action(Ready() if ready else Waiting(["work"]), now, False)
        if action is WaitAction.FINISH:
            assert ready and previous_action is WaitAction.CONFIRM
            return
        assert (action is WaitAction.TIME_OUT) == (now >= DEADLINE)
        previous_action = action


def test_the_clock_advances_only_after_arrived_code_has_run():
    page = PageState()
    state = WaitStateMachine(page, DEADLINE)
    decision = Waiting(["a timer"], fast_forward=FastForward(1, 1000, True, 0, []))
    actions = []
    for code_arrives in False, False, True, False:
        if code_arrives:
            load_resource(page, "script")
        actions.append(state.get_next_action(decision, 0, False))
    assert actions == [WaitAction.CONFIRM, WaitAction.FAST_FORWARD] * 2

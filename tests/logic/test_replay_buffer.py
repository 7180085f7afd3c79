from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from webmcp_harness._trace import events as ev
from webmcp_harness._trace.replay_buffer import ReplayBuffer
from webmcp_harness._trace.state import PageState


def generate_events(random, length):
    doc, tools, holds = 0, {}, []
    for id in range(1, length):
        if not doc or random.random() < 0.0005:
            yield ev.DocumentClosed(doc=doc)
            doc, tools, holds = id, {}, []
            yield ev.DocumentOpened(doc=doc, frame="main", url="https://a/", origin="https://a")
            yield ev.UrlChanged(doc=doc, url=f"https://a/{id}")
        name = f"t{random.randrange(300)}"
        if name in tools:
            yield ev.ToolRemoved(doc=doc, id=tools.pop(name), name=name)
        else:
            yield ev.ToolAdded(doc=doc, id=tools.setdefault(name, id), name=name, description="")
        if random.random() < 0.1:
            holds.append(id)
            yield ev.HoldOpened(doc=doc, id=id, kind="scope")
        elif holds and random.random() < 0.1:
            yield ev.HoldClosed(doc=doc, id=holds.pop())


def compute_state(events):
    page = PageState()
    for event in events:
        page.feed(event)
    return (
        sorted(tool.id for tool in page.tools()),
        sorted(hold.id for hold in page.holds()),
        page.main.url,
    )


@settings(max_examples=10)
@given(st.integers())
def test_the_buffer_gives_the_same_state_as_all_events(seed):
    events, buffer = list(generate_events(Random(seed), 6000)), ReplayBuffer()
    for event in events:
        buffer.append(event)
    assert compute_state(list(buffer)) == compute_state(events)
    assert len(list(buffer)) < len(events) / 2

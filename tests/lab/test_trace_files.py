from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmcp_harness import UsageError, lab
from webmcp_harness._trace import events as ev

SAMPLE = Path(__file__).with_name("version-1.jsonl")
"""Every later version must open this file as it is."""
DATA = SAMPLE.read_bytes()
HEADER_LENGTH = DATA.index(b"\n")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    file = tmp_path_factory.mktemp("traces") / "trace.jsonl"

    def load(data):
        file.write_bytes(data)
        return lab.Trace.load(file)

    return load


def test_version_1_trace_loads_completely():
    trace = lab.Trace.load(SAMPLE)
    assert (len(trace.events), trace.warnings) == (DATA.count(b"\n") - 1, [])
    comparison = lab.compare([trace], ["auto", "load"])
    assert [run.call for run in comparison.runs] == [None, "open_cart"]
    assert [(score.name, score.complete) for score in comparison.heuristics] == [
        ("auto", 2),
        ("load", 1),
    ]


def test_load_and_save_preserves_events(tmp_path):
    trace = lab.Trace.load(SAMPLE)
    trace.save(tmp_path / "again.jsonl", values=True)
    assert lab.Trace.load(tmp_path / "again.jsonl").events == trace.events


@settings(max_examples=30)
@given(st.integers(HEADER_LENGTH, len(DATA) - 2))
def test_truncated_trace_loads_up_to_last_complete_line(load, length):
    trace = load(DATA[:length])
    assert trace.events == lab.Trace.load(SAMPLE).events[: DATA[: length + 1].count(b"\n") - 1]
    assert "is cut off" in lab.compare([trace], ["auto"]).warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_bom_utf16_and_crlf_are_accepted(load, encoding):
    data = DATA.decode().replace("\n", "\r\n\r\n").encode(encoding)
    assert load(data).events == load(DATA).events


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.replace(b'"formatVersion":1', b'"formatVersion":2'), "newer trace format 2"),
        (DATA.replace(b'"events":', b'"events":9999', 1) + b"\n", "past the limit"),
        (DATA.replace(b'\n{"', b'\n{{"', 1), "Line 2 of"),
        (b"", "not a trace"),
        (b"\x89PNG\r\n", "not a trace"),
    ],
    ids=["newer", "long", "damaged", "empty", "binary"],
)
def test_invalid_trace_raises_with_the_cause(load, data, message):
    with pytest.raises(UsageError, match=message):
        load(data)


def test_lone_surrogates_round_trip(tmp_path):
    events = [ev.ToolAdded(id=1, name="a", description="\ud800 色\u2028")]
    lab.Trace(events).save(tmp_path / "trace.jsonl")
    assert lab.Trace.load(tmp_path / "trace.jsonl").events == events

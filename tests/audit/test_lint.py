"""The sample site plants most faults. These cases cover the rest, and near misses."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.processes import run_cli
from webmcp_harness import Tool
from webmcp_harness._audit.codes import AUDIT_CODES
from webmcp_harness._audit.lint import LintedPage, ToolFacts, lint_page

ORIGIN = "https://shop.test"
TEXT = {"type": "string", "description": "A text"}


def create_tool(**overrides):
    members = {
        "name": "show_order",
        "description": "Show the details of one order.",
        "origin": ORIGIN,
        "frame_url": ORIGIN,
        "frame_id": "main",
        "registered_at_ms": 0,
    }
    return Tool(**members | overrides)


def get_codes(*tools, **facts):
    page = LintedPage(ORIGIN, tools, {("main", "show_order"): ToolFacts(**facts)})
    return [finding.code for finding in lint_page(page)]


def nest_schema(depth):
    return (
        {**TEXT, "type": "object", "properties": {"a": nest_schema(depth - 1)}} if depth else TEXT
    )


@pytest.mark.parametrize(
    ("schema", "codes"),
    [
        (nest_schema(5), []),
        (nest_schema(6), ["deep-schema"]),
        ({"properties": {"a": TEXT}, "anyOf": [{"required": ["a"]}]}, ["unportable-schema"]),
        ({"required": ["a"], "additionalProperties": TEXT}, []),
        ({"query": TEXT}, ["misspelt-keyword"]),
        ({"properties": {"maximun": TEXT, "required": TEXT}, "x-note": 1}, []),
        ({"properties": {"a": {**TEXT, "default": None}}}, []),
        ({"properties": {"a": {**TEXT, "examples": [1]}}}, ["invalid-example"]),
        ({"properties": {"a": {**TEXT, "minLength": 2, "maxLength": 2}}}, []),
        ({"properties": {"a": {"$ref": "#/$defs/a", "default": "b"}}, "$defs": {"a": TEXT}}, []),
        ({"properties": {"apiKey": TEXT}}, ["credential-parameter"]),
        ({"properties": {"page_token": TEXT, "password_hint": TEXT}}, []),
    ],
)
def test_schema_findings(schema, codes):
    assert get_codes(create_tool(input_schema=schema)) == codes


@pytest.mark.parametrize(
    "description",
    ["注文を表示します", "Show a family 👨\u200d👩\u200d👧 its order.", "Show the TODO list."],
)
def test_legitimate_description_has_no_finding(description):
    assert get_codes(create_tool(description=description)) == []


def test_page_findings():
    frame = create_tool(frame_id="ad", origin="https://ads.test", main_frame=False)
    assert get_codes(create_tool(), frame) == ["duplicate-name", "third-party-tool"]
    tools = [create_tool(name=f"show_{n}", description=f"Show the item {n}.") for n in range(41)]
    assert (get_codes(*tools[:40]), get_codes(*tools)) == ([], ["too-many-tools"])


def test_unknown_keys_are_misspelt_only_if_they_resemble_a_known_one():
    assert get_codes(create_tool(), unknown_keys=["id", "signal", "state"]) == []
    assert get_codes(create_tool(), unknown_keys=["parameters", "readOnly"]) == ["misspelt-key"] * 2
    assert get_codes(create_tool(), unknown_annotations=["idempotentHint"]) == [
        "unknown-annotation"
    ]


KEYWORDS = "type properties required enum items default examples minimum maximum $ref anyOf $defs"


@given(
    st.recursive(
        st.sampled_from([None, True, 1, "#", "#/a", "string", "array"]),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner, max_size=4)
        ),
        max_leaves=10,
    )
)
def test_any_json_value_can_be_linted(schema):
    assert set(get_codes(create_tool(input_schema=schema, output_schema=schema))) <= AUDIT_CODES


def test_docs_list_every_code():
    text = (Path(__file__).parents[2] / "docs/audit.md").read_text()
    assert set(re.findall(r"^\| `([a-z-]+)` \| (?:error|warning|note)", text, re.M)) >= AUDIT_CODES


def test_check_reports_no_lint_finding(server):
    process = run_cli("check", server.get_url("/travel/faulty/"), "--strict")
    assert process.returncode == 0, process.stdout

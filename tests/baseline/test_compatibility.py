import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness._baseline.compatibility import find_breakages

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def is_breaking(member, old, new):
    records = ({member: {"type": "object", "properties": {"a": schema}}} for schema in (old, new))
    return bool(list(find_breakages(*records)))


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ({"type": "number"}, INTEGER),
        ({"enum": [1, 2]}, {"enum": [1]}),
        ({"maximum": 9}, {"maximum": 8}),
        (STRING, {**STRING, "pattern": "a"}),
        ({"items": {"minLength": 1}}, {"items": {"minLength": 2}}),
        ({"anyOf": [STRING, INTEGER]}, STRING),
        ({"properties": {"b": {}}}, {"properties": {"b": {}}, "required": ["b"]}),
    ],
)
def test_narrowing_breaks_inputs_and_widening_breaks_outputs(wide, narrow):
    assert is_breaking("inputSchema", wide, narrow)
    assert not is_breaking("inputSchema", narrow, wide)
    assert is_breaking("outputSchema", narrow, wide)
    assert not is_breaking("outputSchema", wide, narrow)


@pytest.mark.parametrize("member", ["inputSchema", "outputSchema"])
def test_removed_property_breaks_and_added_property_or_description_does_not(member):
    old, new = {"properties": {}}, {"properties": {"b": STRING}, "description": "New"}
    assert (is_breaking(member, old, new), is_breaking(member, new, old)) == (False, True)


def test_annotations_and_recursive_references():
    schema = {"properties": {"child": {"$ref": "#"}}}
    old = {"annotations": {"readOnlyHint": True}, "inputSchema": schema}
    assert list(find_breakages(old, {"inputSchema": schema})) == ["it is no longer read-only"]


VALUES = [-1, 0, 0.5, 1, 2, 3, "", "a", "ab", "abc", None]
schemas = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["integer", "number", "string", ["string", "null"]]),
        "enum": st.lists(st.sampled_from(VALUES), min_size=1, max_size=3),
        **dict.fromkeys(("minimum", "exclusiveMaximum", "maxLength"), st.integers(0, 2)),
    },
)


@given(schemas, schemas)
def test_compatible_input_schema_accepts_every_old_value(old, new):
    lost = [
        value
        for value in VALUES
        if jsonschema_rs.is_valid(old, value) and not jsonschema_rs.is_valid(new, value)
    ]
    assert is_breaking("inputSchema", old, new) or not lost
    assert not is_breaking("inputSchema", old, old)

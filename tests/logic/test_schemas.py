import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness import LimitError
from webmcp_harness._schemas.check import check_value
from webmcp_harness._schemas.cost import estimate_cost, is_within_budget
from webmcp_harness._schemas.meta_schema import find_schema_error
from webmcp_harness._schemas.validator import ValidationResult, validate
from webmcp_harness._utils import values

WORDS = st.sampled_from(["type", "object", "properties", "$ref", "#", "pattern", "(", "allOf", "a"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


def validate_property(member, value):
    return check_value(json.dumps({"type": "object", "properties": {"a": member}}), {"a": value})


@given(st.integers(0, 10**9))
def test_multiple_of_uses_decimal_arithmetic(cents):
    assert (
        validate_property({"multipleOf": 0.01}, float(Decimal(cents) / 100)) == ValidationResult()
    )
    assert validate_property({"multipleOf": 0.01}, float(Decimal(cents * 10 + 5) / 1000)).problems


def test_patterns_use_javascript_semantics():
    assert validate_property({"pattern": r"^\p{L}+$"}, "Zoë") == ValidationResult()
    assert validate_property({"pattern": r"^\d$"}, "٣").problems


def test_catastrophic_backtracking_is_reported_as_unchecked():
    result = validate_property({"pattern": r"^(?=(a+)+\1b)"}, "a" * 200)
    assert (result.problems, result.unchecked) == ((), ("the pattern of a is too slow",))


def create_exponential_schema(levels):
    definitions = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": {**definitions, str(levels): {"type": "string"}}, "$ref": "#/$defs/0"}


def create_nested_value(levels, leaf):
    return {"a": create_nested_value(levels - 1, leaf)} if levels else leaf


BRANCH = {"properties": {"a": {"$ref": "#"}}}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (create_exponential_schema(60), {}),
        (
            {
                "allOf": [{"$id": "urn:a", **create_exponential_schema(60)}],
                "$defs": dict.fromkeys(range(61), True),
            },
            {},
        ),
        ({"type": "object", "anyOf": [BRANCH, BRANCH]}, create_nested_value(60, 1)),
        ({"items": {"pattern": r"^(?!(a+)+\1b)"}}, ["a" * 13] * 100_000),
        ({"allOf": [{"pattern": rf"\p{{L}}{{60}}{n}"} for n in range(10_000)]}, {}),
    ],
    ids=["references", "nested base URI", "recursion", "many values", "many patterns"],
)
def test_slow_schema_times_out_as_unchecked(schema, value):
    result = check_value(json.dumps(schema), value)
    assert result == ValidationResult(unchecked=("the schema cannot be evaluated within 1 s",))


def test_recursive_schema_is_enforced():
    tree = json.dumps({"type": "object", **BRANCH})
    assert check_value(tree, create_nested_value(3, {})) == ValidationResult()
    assert check_value(tree, create_nested_value(2, "é")).problems == (
        'a.a: "é" is not of type "object"',
    )


def test_typical_schema_needs_no_subprocess():
    address = {"properties": {"id": {"pattern": r"^\d{5}$"}, "tags": {"items": {"enum": [1, 2]}}}}
    members = {f"field{n}": {"$ref": "#/$defs/address"} for n in range(5)}
    schema = {"$id": "urn:a", "$defs": {"address": address}, "properties": members}
    value = {name: {"id": "12345", "tags": [1] * 50} for name in members}
    assert is_within_budget(estimate_cost(schema), json.dumps(value))


def test_schema_is_validated_in_its_declared_dialect():
    schema = {"items": [{}], "$schema": "http://json-schema.org/draft-07/schema#"}
    assert find_schema_error(json.dumps(schema), is_input=False) is None
    assert find_schema_error(json.dumps({**schema, "type": 7}), is_input=False)


def test_external_reference_is_neither_fetched_nor_read(site, tmp_path):
    (tmp_path / "never.json").write_text("false")
    for reference in site.get_url("/never.json"), (tmp_path / "never.json").as_uri():
        result = validate_property({"$ref": reference}, 1)
        assert (result.problems, len(result.unchecked)) == ((), 1)
        assert find_schema_error(json.dumps({"$schema": reference}), is_input=False) is None
    assert site.requests == []


@given(JSON, JSON)
def test_no_schema_raises_and_valid_input_schema_accepts_objects(schema, arguments):
    text = json.dumps(schema)
    assert isinstance(validate(text, arguments, "the input"), ValidationResult)
    assert estimate_cost(schema) >= 1
    assert find_schema_error(text, is_input=True) or "object" in schema.get("type", "object")


@given(JSON)
def test_json_round_trip(value):
    assert values.parse_json(values.serialize_json(value, "arguments")) == value


@pytest.mark.parametrize("depth", [values.MAX_DEPTH + 1, 100_000])
def test_depth_is_limited(depth):
    assert values.parse_json("[" * values.MAX_DEPTH + "]" * values.MAX_DEPTH)
    with pytest.raises(LimitError, match="nested"):
        values.parse_json("[" * depth + "]" * depth)

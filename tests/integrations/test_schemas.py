import copy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from support.generated_schemas import VALUES, generate_schema
from support.journeys import assert_portable
from webmcp_harness._mcp_server.output_schema import convert_output_schema
from webmcp_harness._toolset.parameters import convert_input_schema
from webmcp_harness._toolset.patterns import is_portable_pattern

REMOTE = "https://schemas.test/a.json"
STRING = {"type": "string"}


def convert_member(member, **root):
    schema = convert_input_schema({"properties": {"a": member}, **root}).schema
    return schema["properties"]["a"]


@settings(max_examples=300)
@given(st.integers())
def test_converted_schemas_are_portable_and_evaluable(seed):
    schema = generate_schema(Random(seed))
    original = copy.deepcopy(schema)
    assert_portable(convert_input_schema(schema).schema)
    if output_schema := convert_output_schema(schema):
        Draft202012Validator.check_schema(output_schema)
        for value in VALUES:
            Draft202012Validator(output_schema).is_valid({"a": value})
    assert schema == original


def test_portable_schema_is_unchanged():
    schema = {
        "type": "object",
        "properties": {
            "zip": {"type": "string", "pattern": r"^\d{5}$", "description": "ZIP code"},
            "format": {"default": {"type": "array", "format": "kept"}},
        },
        "required": ["zip"],
        "additionalProperties": False,
    }
    assert convert_input_schema(schema).schema == convert_output_schema(schema) == schema


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        (True, {}),
        (7, {}),
        ({"type": "text", "description": "Kept"}, {"description": "Kept"}),
        ({"$ref": REMOTE}, {}),
        ({"$ref": "#/$defs/none"}, {}),
        ({"$ref": "#/$defs/a~1b", "title": "A"}, {"type": "string", "title": "A"}),
        ({"$ref": "#"}, {"type": "object"}),
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"pattern": r"\p{L}"}, {"description": r"Must match the pattern \p{L}"}),
        ({"not": {"pattern": r"\p{L}"}}, {}),
    ],
)
def test_only_non_portable_parts_of_a_parameter_change(member, expected):
    assert convert_member(member, type="object", **{"$defs": {"a/b": STRING}}) == expected


def test_root_alternatives_are_merged_and_described():
    parameters = convert_input_schema(
        {
            "anyOf": [
                {"properties": {"by": {"const": "id"}, "id": STRING}, "required": ["by", "id"]},
                {"properties": {"by": {"const": "url"}, "url": STRING}, "required": ["by", "url"]},
            ]
        }
    )
    by_schema = {"anyOf": [{"const": "id"}, {"const": "url"}]}
    assert parameters.schema == {
        "type": "object",
        "properties": {"by": by_schema, "id": STRING, "url": STRING},
        "required": ["by"],
    }
    assert parameters.note == "Requires by and id, or by and url."


def test_root_reference_is_inlined():
    target = {"type": "object", "properties": {"a": STRING}, "required": ["a"]}
    assert convert_input_schema({"$ref": "#/$defs/A", "$defs": {"A": target}}).schema == target


@pytest.mark.parametrize(
    "member",
    [
        {"$ref": REMOTE},
        {"$ref": "#/properties/a"},
        {"pattern": r"\W"},
        {"pattern": r"a\-b"},
        {"type": "text"},
        {"required": ["toString"]},
    ],
)
def test_non_portable_output_schema_is_omitted(member):
    assert convert_output_schema({"type": "object", "properties": {"a": member}}) is None


def test_exponential_references_are_not_fully_inlined():
    definitions = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)}
    root = {"type": "object", "$defs": {**definitions, "40": {}}}
    assert convert_output_schema({**root, "$ref": "#/$defs/0"}) is None
    assert len(str(convert_member({"$ref": "#/$defs/0"}, **root))) < 100_000


def test_every_portable_pattern_compiles_in_javascript(launch):
    tokens = [*r"a-^$.|*+?()[]{},1\:=", "(?:", "[^", "{1,2}", r"\d", r"\b", r"\-", r"\/", r"\x41"]
    random = Random(1)
    patterns = {"".join(random.choices(tokens, k=random.randint(1, 6))) for _ in range(30_000)}
    portable = list(filter(is_portable_pattern, patterns))
    assert len(portable) > 1000
    with launch().new_page() as page:
        invalid = page.evaluate(
            """(patterns) => patterns.filter((pattern) => {
              try { new RegExp(pattern, "u"); } catch { return true; }
            })""",
            portable,
        )
    assert invalid == []

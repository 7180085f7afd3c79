"""The scenarios that every MCP client and agent framework must pass.

A client is a function `run_calls(url, calls)`. It lists the tools before each `(name, arguments)`
call, accepts every confirmation, and returns an `Observation` for each call.
"""

import json
import re
from random import Random
from typing import NamedTuple

from jsonschema import Draft202012Validator

from .generated_schemas import create_schema_page


class Observation(NamedTuple):
    schemas: dict[str, dict]
    """The input schema of each tool that the model could call."""
    text: str


class Step(NamedTuple):
    expected_tools: set[str]
    name: str
    arguments: dict
    expected_texts: list[str]


_DATA_TOOLS = {"load_skill", "list_columns", "summarise_column", "export_csv"}
_DATA_TOOLS |= {"filter_rows", "sort_rows", "reset_rows"}
_CATALOGUE_TOOLS = {"open_book", "search_catalogue"}
JOURNEYS = {
    "/skills/": [
        Step({"load_skill"}, "load_skill", {"skill": "none"}, ["skill", "data"]),
        Step({"load_skill"}, "load_skill", {"skill": "data"}, ["Tools added: export_csv, filter"]),
        Step(_DATA_TOOLS, "summarise_column", {"column": "latitude"}, ['"maximum":']),
    ],
    "/library/": [
        Step(_CATALOGUE_TOOLS, "search_catalogue", {"q": "austen"}, ['"numberOfItems":2']),
        Step(
            _CATALOGUE_TOOLS,
            "open_book",
            {"id": 5},
            ["/library/book.html.", "Tools added: reserve_book. Tools removed: search_catalogue."],
        ),
        Step({"open_book", "reserve_book"}, "reserve_book", {"name": "Ada"}, ['"underName":"Ada"']),
        Step({"open_book"}, "open_book", {"id": 1}, ["Tools added: reserve_book."]),
    ],
}


def check_journey(run_calls, server, path):
    steps = JOURNEYS[path]
    observations = run_calls(server.get_url(path), [(step.name, step.arguments) for step in steps])
    for step, observation in zip(steps, observations, strict=True):
        assert observation.schemas.keys() == step.expected_tools
        for expected_text in step.expected_texts:
            assert expected_text in observation.text


def check_generated_schemas(run_calls, site, *, tool_count=300, call_count):
    """Check that no generated schema loses the listing or makes the client throw on a result."""
    url, names = create_schema_page(site, Random(18), tool_count)
    observations = run_calls(url, [(name, {}) for name in names[:call_count]])
    assert len(observations) == call_count
    assert list(observations[0].schemas) == names
    for schema in observations[0].schemas.values():
        assert_portable(schema)
    assert sum(observation.text.startswith("{") for observation in observations) > call_count / 2


def assert_portable(schema):
    Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "not", "enum", "const"}
    assert all(re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) for name in schema["properties"])
    assert all(isinstance(member, dict) for member in schema["properties"].values())
    assert not re.search(r'"\$ref": "|"pattern": "[^"]*\\p', json.dumps(schema))

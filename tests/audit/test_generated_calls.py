import asyncio
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from support.processes import run_async
from webmcp_harness._audit.inputs import InputGenerator, Shrinker

INTEGER = "{type: 'integer', description: 'A number'}"
STRING = "{type: 'string', description: 'A text'}"


def create_schema(member, **keywords):
    return {"type": "object", "properties": {"a": member}, "required": ["a"], **keywords}


def generate_inputs(schema, seed=0, count=40):
    return run_async(InputGenerator(schema, seed, count).generate_inputs())


def get_arguments(finding):
    return json.loads(shlex.split(finding["reproduce"])[4])


@pytest.mark.parametrize(
    "schema",
    [
        create_schema({"type": "string", "minLength": 3, "maxLength": 5}),
        create_schema({"type": "string", "pattern": r"^(?<area>\d{2})-[A-Z]+$"}),
        *(create_schema({"type": "string", "format": name}) for name in ("date-time", "uuid")),
        create_schema({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
        create_schema({"type": "integer", "multipleOf": 5, "minimum": 7}),
        create_schema({"type": "array", "items": {"enum": [1, 2, 3]}, "uniqueItems": True}),
        create_schema({"prefixItems": [{"type": "boolean"}, {"type": "null"}], "type": "array"}),
        create_schema({"oneOf": [{"type": "integer"}, {"const": "all"}]}),
        create_schema({"allOf": [create_schema({"type": "boolean"}), {"required": ["b"]}]}),
        create_schema({"type": "integer", "not": {"const": 0}}),
        create_schema({"$ref": "#/$defs/id"}, **{"$defs": {"id": {"type": ["integer", "null"]}}}),
    ],
)
def test_inputs_are_valid_and_distinct(schema):
    inputs = generate_inputs(schema)
    validator = jsonschema_rs.validator_for(schema, validate_formats=True)
    assert len(inputs) == len(set(map(repr, inputs))) > 1
    assert all(map(validator.is_valid, inputs))


def test_inputs_start_with_omitted_fields_and_include_boundaries_and_examples():
    count = {"type": "integer", "minimum": 3, "maximum": 7777}
    schema = {"properties": {"count": count, "city": {"type": "string", "examples": ["Oslo"]}}}
    inputs = generate_inputs(schema)
    assert inputs[0] == {}
    assert all(value in inputs for value in ({"count": 3}, {"count": 7777}, {"city": "Oslo"}))


def test_seed_determines_the_inputs():
    schema = create_schema({"type": "string"})
    assert generate_inputs(schema, 1) == generate_inputs(schema, 1) != generate_inputs(schema, 2)


def test_recursive_and_unsatisfiable_schemas_end():
    assert generate_inputs({"properties": {"child": {"$ref": "#"}}}, count=3)[0] == {}
    assert generate_inputs(create_schema({"type": "integer", "minimum": 2, "maximum": 1})) == []


@pytest.mark.parametrize(
    ("member", "is_failing", "expected"),
    [
        ({"type": "integer"}, lambda value: value > 1234, 1235),
        ({"type": "string"}, lambda value: len(value) > 300, "a" * 301),
        ({"type": "array", "items": {"type": "integer"}}, lambda value: len(value) > 1, [0, 0]),
    ],
)
def test_failure_shrinks_to_its_threshold(member, is_failing, expected):
    generator = InputGenerator(create_schema(member), 0, 100)

    async def shrink_failure():
        inputs = await generator.generate_inputs()
        verdicts = [(arguments, is_failing(arguments["a"])) for arguments in inputs]
        shrinker = Shrinker(
            generator, lambda value: asyncio.sleep(0, is_failing(value["a"])), verdicts
        )
        return await shrinker.shrink()

    assert run_async(shrink_failure()) == {"a": expected}


def test_printed_command_reproduces_the_failure_in_a_shell(run_audit, serve_tools, tmp_path):
    hostile = "it's $(touch a) `touch b`; \"\n"
    url = serve_tools(f"""reader('get_note', ({{text}}) => text ? null.length : 1,
      {{text: {{type: 'string', enum: ['', {json.dumps(hostile)}]}}}})""")
    finding = run_audit(url).get_finding("get_note", "throws")
    assert get_arguments(finding) == {"text": hostile}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.run(
        ["sh", "-c", finding["reproduce"]],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (process.returncode, "TypeError" in process.stdout) == (1, True)
    assert list(tmp_path.iterdir()) == []


def test_deliberate_rejection_is_a_warning_and_any_other_throw_an_error(run_audit, serve_tools):
    url = serve_tools(f"""const fail = (message) => {{ throw new Error(message); }};
      reader('get_order', ({{id}}) => fail(`There is no order ${{id}}`), {{id: {INTEGER}}});
      reader('get_stock', () => fail('boom'), {{id: {INTEGER}}});
      reader('get_total', () => fail('Not implemented'));
      reader('get_date', ({{text}}) => new Date(text).toISOString(), {{text: {STRING}}});
      reader('get_price', () => ({{isError: true}}), {{}},
        {{outputSchema: {{type: 'number'}}}});""")
    result = run_audit(url, "--calls=10")
    assert result.get_codes("warning") == {("get_order", "rejects-input")}
    expected = {(name, "throws") for name in ("get_stock", "get_total", "get_date")}
    assert result.get_codes("error") == expected


def test_audit_continues_after_a_tool_freezes_or_removes_the_page(run_audit, serve_tools):
    url = serve_tools(f"""reader('a_freeze', () => {{ while (true); }});
      const remove = reader('b_remove', () => remove() ?? 1, {{id: {INTEGER}}});
      reader('c_throw', () => null.length);""")
    result = run_audit(url, "--calls=3", "--call-timeout=2000")
    assert result.get_codes() == {("a_freeze", "hangs"), ("c_throw", "throws")}
    assert result.pages[0]["callCounts"]["b_remove"] == 3


def test_tool_that_waits_on_timers_is_slow_and_does_not_hang(run_audit, serve_tools):
    url = serve_tools("""reader('get_stock', () => sleep(10_500).then(() => 1));
      reader('get_price', () => sleep(6000).then(() => 1));""")
    result = run_audit(url)
    assert (result.exit_code, result.get_codes()) == (0, {("get_stock", "slow-call")})


def test_values_are_reported_only_on_request(run_audit, serve_tools):
    url = serve_tools("""const secret = 'sec' + 'ret';
      reader('get_total', () => { throw new TypeError(secret); });
      reader('get_user', () => console.error(secret) ?? localStorage.setItem(secret, 1) ?? 1);
      reader('get_price', () => secret, {}, {outputSchema: {type: 'number'}});""")
    url = url.replace("://", "://ada:password@") + "?token=secret"
    result = run_audit(url)
    assert (len(result.findings), "secret" in repr(result)) == (4, False)
    result = run_audit(url, "--record-values")
    assert all("secret" in finding["message"] for finding in result.findings)
    assert "password" not in repr(result)

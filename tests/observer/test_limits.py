import json

import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness import LimitError


def test_ten_thousand_tools_are_all_listed(attach, site):
    snapshot = attach().goto(site.add_page("for (let i = 0; i < 10_000; i++) tool(`t${i}`)"))
    assert (len(snapshot.tools), snapshot.verdict) == (10_000, "inferred")


def test_too_many_tools_are_refused(attach, site):
    with pytest.raises(LimitError, match="50000 tools"):
        attach().goto(site.add_page("for (let i = 0; i <= 50_000; i++) tool(`t${i}`)"), timeout=0)


def test_a_large_result_arrives_whole(observer, site):
    observer.goto(site.add_page("tool('big', ({n}) => 'é'.repeat(n))"))
    assert observer.call("big", {"n": 10_000_000}).value == "é" * 10_000_000


@pytest.mark.parametrize(
    "result",
    [
        "'x'.repeat(2 ** 26)",
        "JSON.parse('['.repeat(201) + ']'.repeat(201))",
        "JSON.parse('['.repeat(3000) + ']'.repeat(3000))",
    ],
)
def test_a_result_past_a_limit_is_an_error_not_a_fragment(attach, site, result):
    observer = attach()
    observer.goto(site.add_page(f"tool('t', () => {result})"))
    result = observer.call("t")
    assert (result.status, result.error.name, result.value) == ("error", "LimitError", None)


def test_a_result_at_the_depth_limit_survives_as_json(attach, site):
    observer = attach()
    observer.goto(site.add_page("tool('t', () => JSON.parse('['.repeat(200) + ']'.repeat(200)))"))
    assert json.dumps(json.loads(observer.call("t").to_json(2))["value"]) == "[" * 200 + "]" * 200


def test_a_schema_past_a_limit_is_left_out_with_a_reason(attach, site):
    url = site.add_page("""
      let deep = {}; for (let i = 0; i < 500; i++) deep = {type: 'object', not: deep};
      tool('deep', undefined, {inputSchema: deep});
      tool('long', undefined, {inputSchema: {type: 'object', description: 'x'.repeat(2 ** 20)}})""")
    observer = attach()
    snapshot = observer.goto(url)
    assert [tool.input_schema for tool in snapshot.tools] == [None, None]
    assert get_diagnostic_codes(snapshot) == ["limit-exceeded", "invalid-schema"]
    assert [observer.call(name).value for name in get_tool_names(snapshot)] == ["deep", "long"]


def test_lone_surrogates_and_other_scripts_survive(attach, site):
    text = "\ud83d 日本語 😀"
    script = r"""const s = '\ud83d 日本語 😀';
      tool('echo', (input) => ({[s]: input.text}), {inputSchema: {type: 'object', title: s}});
      tool('fail', () => { throw new Error(s) })"""
    observer = attach()
    assert observer.goto(site.add_page(script)).tools[0].input_schema["title"] == text
    assert json.loads(observer.call("echo", {"text": text}).to_json())["value"] == {text: text}
    assert json.loads(observer.call("fail").model_dump_json())["error"]["message"] == text

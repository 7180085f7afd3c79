import json
import re
from collections import defaultdict
from functools import partial

import pytest

from support.agent import NAVIGATION_TOOL, get_text

ECHO = """tool("echo", ({json}) => JSON.parse(json), {outputSchema: %s});"""


def call_echo(agent, value):
    return agent.call("echo", {"json": json.dumps(value)})


def test_values_become_text_and_objects_also_structured_content(visit):
    agent = visit(ECHO % "undefined")
    for value, expected_text in (
        ("42", "42"),
        (None, "null"),
        ([1, "é"], '[1,"é"]'),
        ("a\ud800", "a\ufffd"),
    ):
        result = call_echo(agent, value)
        assert (get_text(result), result.structured_content, result.is_error) == (
            expected_text,
            None,
            False,
        )
    for value in {}, {"a": None}, {"content": [], "pages": 0}, {"content": [{"text": "a"}]}:
        result = call_echo(agent, value)
        assert json.loads(get_text(result)) == result.structured_content == value
    assert call_echo(agent, {"\ud800": "\udc00"}).structured_content == {"\ufffd": "\ufffd"}


def test_mcp_shaped_result_passes_through(visit):
    agent = visit(ECHO % "undefined")
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    assert call_echo(agent, {"content": [image]}).content[0].mime_type == "image/png"
    error_result = call_echo(agent, {"content": [{"type": "text", "text": "No"}], "isError": True})
    assert (error_result.is_error, get_text(error_result)) == (True, "No")


def test_large_and_deep_results_are_not_truncated(visit):
    agent = visit(ECHO % "undefined" + """tool("huge", () => ({a: "x".repeat(5e6)}));""")
    assert len(agent.call("huge").structured_content["a"]) == 5_000_000
    deep = '{"a":' * 199 + "1" + "}" * 199
    assert get_text(agent.call("echo", {"json": deep})) == deep


def test_result_past_size_limit_is_an_error_with_an_excerpt(visit):
    agent = visit("""tool("huge", ({length}) => ({a: "x".repeat(length)}));""")
    result = agent.call("huge", {"length": 6e6})
    assert (len(json.loads(get_text(result))["a"]), result.structured_content) == (6e6, None)
    result = agent.call("huge", {"length": 11e6})
    assert result.is_error
    assert 'exceeds the limit of 10,300,000. It starts with:\n{"a":"xxx' in get_text(result)


@pytest.mark.parametrize(
    ("value", "schema", "expected_structure"),
    [
        ("undefined", "undefined", None),
        ("({n: 1})", "{type: 'object', required: ['n']}", {"n": 1}),
        ("undefined", "{type: 'object'}", "url"),
        ("new Promise(() => {})", "{type: 'object'}", "url"),
    ],
)
def test_navigating_tool_succeeds_with_url_and_json_ld(
    visit, site, value, schema, expected_structure
):
    json_ld = '<script type="application/ld+json">{"@type": "Order"}</script>'
    url = site.add_page(NAVIGATION_TOOL, json_ld, path="/next")
    agent = visit(f"""tool("leave", () => {{ location.href = "/next"; return {value}; }},
        {{outputSchema: {schema}}});""")
    agent.list_tools()
    result = agent.call("leave")
    assert not result.is_error
    assert f'[{{"@type":"Order"}}]\nThe browser is now at {url}.' in get_text(result)
    assert "null" not in get_text(result)
    expected = {"url": url} if expected_structure == "url" else expected_structure
    assert result.structured_content == expected


def test_page_meta_is_kept_except_for_reserved_keys(visit):
    meta = {"shop/id": 7, "webmcp/status": "vetoed", "webmcp/added": ["a"]}
    result = call_echo(visit(ECHO % "undefined"), {"content": [], "_meta": meta})
    assert (result.meta["shop/id"], result.meta["webmcp/status"]) == (7, "completed")
    assert "webmcp/added" not in result.meta


def test_untrusted_result_is_marked_after_its_value(visit):
    agent = visit("""tool("reviews", () => "Buy!", {annotations: {untrustedContentHint: true}})""")
    result = agent.call("reviews")
    assert result.content[0].text == "Buy!"
    assert "is untrusted" in result.content[1].text
    assert result.meta["webmcp/untrusted"]


def test_calls_are_logged_without_values(visit):
    agent = visit("""tool("log_me", ({pin}) => { if (pin) throw new Error(pin); return "k3y"; })""")
    agent.call("log_me")
    agent.call("log_me", {"pin": "s3cret"})
    assert re.findall(r"^Info: log_me: (\w+) \(\d+ ms\)$", agent.stderr, re.M) == [
        "completed",
        "error",
    ]
    assert not re.search("k3y|s3cret", agent.stderr)


def test_output_schema_violation_is_an_error_that_includes_the_value(visit):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    agent = visit(ECHO % json.dumps(schema))
    assert agent.get_tools()["echo"].output_schema == schema
    for value in {"n": 1}, '{"n": 1}', {"content": [{"type": "text", "text": '{"n": 1}'}]}:
        assert call_echo(agent, value).structured_content == {"n": 1}
    for value in {"n": "many"}, "many", ["many"]:
        result = call_echo(agent, value)
        assert result.is_error
        assert "many" in result.content[0].text
        assert "The tool ran" in result.content[1].text


@pytest.mark.parametrize(
    ("member", "value"), [({"multipleOf": 0.01}, 19.99), ({"pattern": r"^\p{L}+$"}, "é")]
)
def test_output_schema_is_omitted_if_client_would_reject_valid_result(visit, member, value):
    agent = visit(ECHO % json.dumps({"type": "object", "properties": {"a": member}}))
    assert agent.get_tools()["echo"].output_schema is None
    assert call_echo(agent, {"a": value}).structured_content == {"a": value}


def test_failures_are_tool_errors_with_the_cause(visit):
    agent = visit("""
        tool("throws", () => { throw new RangeError("overflow \\ud800"); });
        tool("strict", () => 1, {inputSchema: {type: "object", required: ["city"]}});
        tool("blocked");
        addEventListener("toolwillexecute", (event) => {
          if (event.toolName == "blocked") event.preventDefault();
        });
    """)
    for name, cause in (
        ("throws", "RangeError: overflow"),
        ("strict", "city"),
        ("blocked", "vetoed"),
    ):
        result = agent.call(name)
        assert result.is_error
        assert cause in get_text(result)


def test_page_receives_client_info(visit):
    agent = visit("""
        let caller;
        addEventListener("toolwillexecute", (event) => { caller = event.agentInfo; });
        tool("get_caller", () => caller);""")
    assert agent.call("get_caller").structured_content["name"] == "mcp"


def test_queued_calls_get_separate_increasing_progress(visit):
    agent = visit("""
        tool("work", async ({label}, {reportProgress}) => {
          reportProgress({progress: 1, total: 2, message: label});
          await sleep(0);
          reportProgress({progress: 1, total: 2, message: label});
          reportProgress({progress: 2, total: 2, message: label});
        });""")
    agent.list_tools()
    reports = defaultdict(list)

    async def record_progress(label, *report):
        reports[label].append(report)

    calls = [
        agent.start_call(
            "work", {"label": label}, progress_callback=partial(record_progress, label)
        )
        for label in "ab"
    ]
    assert not any(call.result().is_error for call in calls)
    for label in "ab":
        first, repeated, last = reports[label]
        assert (first, last) == ((1, 2, label), (2, 2, label))
        assert first < repeated < last


def test_cancelling_request_aborts_tool(visit, site):
    started, aborted = site.add_gate("/started"), site.add_gate("/aborted")
    agent = visit("""tool("wait", (_, {signal}) => new Promise(() => {
        signal.onabort = () => fetch("/aborted");
        fetch("/started");
    }));""")
    pending_call = agent.start_call("wait")
    assert started.reached.wait(60)
    pending_call.cancel()
    assert aborted.reached.wait(60)
    started.open(), aborted.open()
    assert "wait" in agent.get_tools()

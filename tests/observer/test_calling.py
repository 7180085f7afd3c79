import json

import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness import CallFailedError, UsageError

STEPS = """tool('steps', async (_, {signal, reportProgress}) => {
  window.runs = (window.runs ?? 0) + 1;
  reportProgress({progress: 1, total: 3, message: 'one'});
  await new Promise((resolve) => signal.onabort = resolve);
  window.aborted = true;
})"""
JSON_LD = '<script type="application/ld+json">{"@type": "Order"}</script>'


def register_with_schema(schema):
    return f"tool('t', (input) => input, {{inputSchema: {json.dumps(schema)}}})"


def types(result):
    return [event.type for event in result.events]


@pytest.mark.parametrize(
    ("source", "value"),
    [("'42'", "42"), ("42", 42), ("null", None), ("undefined", None), ("({a: [1]})", {"a": [1]})],
)
def test_a_result_is_the_tools_own_value(observer, site, source, value):
    observer.goto(site.add_page(f"tool('t', () => {source})"))
    result = observer.call("t").raise_for_status()
    assert (result.status, result.value, result.started) == ("completed", value, True)


def test_a_call_reports_its_lifecycle_and_the_caller(observer, site):
    observer.goto(
        site.add_page(
            "addEventListener('toolwillexecute', (e) => window.seen = e.agentInfo); tool('t')"
        )
    )
    result = observer.call("t", {"a": 1}, agent_info={"name": "bot"}, settle=False)
    assert types(result) == ["toolwillexecute", "toolexecuting", "toolactivated", "toolcomplete"]
    assert (result.events[0].arguments, result.events[-1].result) == ({"a": 1}, "t")
    assert observer.page.evaluate("seen") == {"name": "bot"}
    assert result.snapshot is None


def test_calls_that_the_page_makes_itself_reach_subscribers(observer, site):
    received = []
    observer.on("toolcomplete", received.append)
    observer.goto(
        site.add_page("""tool('t', () => 7); const mc = document.modelContext;
                     await mc.executeTool((await mc.getTools())[0], {}); tool('done')""")
    )
    assert [(event.tool_name, event.result) for event in received] == [("t", 7)]


def test_an_mcp_error_result_is_completed_but_not_ok(observer, site):
    observer.goto(site.add_page("tool('t', () => ({isError: true}))"))
    result = observer.call("t")
    assert (result.status, result.ok) == ("completed", False)
    with pytest.raises(CallFailedError, match="isError"):
        result.raise_for_status()


def test_a_throw_keeps_its_name_message_and_stack(observer, site):
    url = site.add_page("tool('t', function mine() { throw new RangeError('too far') })")
    observer.goto(url)
    result = observer.call("t")
    assert (result.status, result.error.name, result.error.message) == (
        "error",
        "RangeError",
        "too far",
    )
    assert f"mine ({url}" in result.error.stack
    assert (types(result)[-1], get_diagnostic_codes(result.snapshot)) == ("toolerror", [])


def test_a_result_that_cannot_be_serialised_is_an_error(observer, site):
    observer.goto(site.add_page("tool('t', () => { const a = {}; a.a = a; return a })"))
    result = observer.call("t")
    assert (result.status, result.started) == ("error", True)


@pytest.mark.parametrize("veto", ["e.preventDefault()", "e.waitUntil(sleep(20).then(() => false))"])
def test_the_page_can_veto(observer, site, veto):
    observer.goto(site.add_page(f"addEventListener('toolwillexecute', (e) => {veto}); tool('t')"))
    result = observer.call("t")
    assert (result.status, result.started) == ("vetoed", False)
    assert types(result) == ["toolwillexecute", "toolcancel"]


def test_a_later_swap_of_tools_is_in_the_result(observer, site):
    observer.goto(
        site.add_page("""const old = tool('old'), kept = tool('kept'); tool('same');
          tool('swap', () => { setTimeout(() => {
            old(); kept(); tool('new'); tool('kept', undefined, {description: 'Other'})
          }, 300) })""")
    )
    changes = []
    observer.on("toolchange", changes.append)
    result = observer.call("swap")
    assert (result.added, result.removed, result.changed) == (["new"], ["old"], ["kept"])
    assert "new" in [name for change in changes for name in change.added]


def test_a_tool_that_returns_and_then_navigates_is_completed(observer, site):
    site.add_page("tool('next')", path="/next")
    observer.goto(
        site.add_page("tool('go', () => (setTimeout(() => location = '/next', 100), 'ok'))")
    )
    result = observer.call("go")
    assert (result.status, result.value, get_tool_names(result.snapshot)) == (
        "completed",
        "ok",
        ["next"],
    )


@pytest.mark.parametrize("settle", [True, False])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_status_is_navigated_if_the_document_closes_first(observer, site, settle, host):
    site.add_page("tool('next')", JSON_LD, path="/next")
    target = site.get_url("/next", host)
    observer.goto(site.add_page(f"tool('go', () => new Promise(() => location = '{target}'))"))
    result = observer.call("go", settle=settle)
    assert (result.status, result.ok, result.value) == ("navigated", True, [{"@type": "Order"}])
    assert result.added == (["next"] if settle else [])


def test_a_tool_may_unregister_itself(observer, site):
    observer.goto(site.add_page("const remove = tool('once', () => (remove(), 'done'))"))
    result = observer.call("once")
    assert (result.status, result.value, result.removed) == ("completed", "done", ["once"])
    again = observer.call("once")
    assert again.status == "not_found"
    assert "It was removed" in again.error.message


def test_a_timeout_aborts_the_tool_and_retries_nothing(observer, site):
    observer.goto(site.add_page(STEPS))
    result = observer.call("steps", timeout=1000)
    assert (result.status, result.started, types(result)[-1]) == ("timeout", True, "toolcancel")
    assert observer.page.evaluate("[runs, aborted]") == [1, True]


def test_cancel_works_inside_a_handler(observer, site):
    observer.goto(site.add_page(STEPS))
    observer.on("toolprogress", lambda _: running.cancel())
    running = observer.start("steps")
    result = running.wait()
    assert (result.status, result.started) == ("cancelled", True)
    progress = next(event for event in result.events if event.type == "toolprogress")
    assert (progress.progress, progress.total, progress.message) == (1, 3, "one")
    assert observer.page.evaluate("aborted")
    assert running.wait() is result


def test_a_call_cancelled_while_it_awaits_consent_never_starts(observer, site):
    observer.goto(
        site.add_page(
            "addEventListener('toolwillexecute', (e) => e.waitUntil(new Promise(() => {})));"
            + STEPS
        )
    )
    running = observer.start("steps")
    running.cancel()
    assert (running.wait().status, running.wait().started) == ("cancelled", False)


def test_unawaited_call_still_times_out(observer, site):
    observer.goto(site.add_page(STEPS))
    running = observer.start("steps", timeout=1000)
    observer.page.wait_for_function("window.aborted")
    assert running.wait().status == "timeout"


def test_a_wait_that_times_out_after_the_tool_leaves_it_completed(observer, site):
    observer.goto(site.add_page("tool('t', () => { document.modelContext.beginToolUpdate() })"))
    result = observer.call("t", timeout=1000)
    assert (result.status, result.snapshot.verdict) == ("completed", "timeout")


def test_a_pending_tool_is_awaited(observer, site):
    observer.page.goto(site.add_page("await sleep(300); tool('late')"), wait_until="commit")
    assert observer.call("late").value == "late"


def test_an_unknown_name_gets_suggestions(observer, site):
    observer.goto(site.add_page("tool('add_to_cart')"))
    result = observer.call("addtocart")
    assert result.status == "not_found"
    assert "Did you mean add_to_cart?" in result.error.message


def test_an_unknown_name_on_a_page_that_never_settles_is_a_timeout(observer, site):
    observer.page.goto(site.add_page("document.modelContext.beginToolUpdate()"))
    result = observer.call("t", timeout=500)
    assert (result.status, result.started) == ("timeout", False)


def test_tool_with_an_unreported_removal_is_not_run(observer, site):
    observer.goto(site.add_page("window.remove = tool('t')"))
    observer.page.evaluate("remove()")
    assert observer.call("t").status == "not_found"


def test_invalid_input_names_the_field_and_runs_nothing(observer, site):
    item = {"type": "object", "properties": {"n": {"type": "integer"}}}
    observer.goto(
        site.add_page(register_with_schema({"type": "object", "properties": {"item": item}}))
    )
    result = observer.call("t", {"item": {"n": "x"}})
    assert (result.status, result.events) == ("invalid_input", [])
    assert result.error.message.startswith("item.n:")
    assert observer.call("t", {"item": {"n": "x"}}, validate=False).ok


def test_a_constraint_that_cannot_be_evaluated_blocks_nothing(observer, site):
    remote = {"$ref": site.get_url("/schema.json")}
    observer.goto(
        site.add_page(register_with_schema({"type": "object", "properties": {"a": remote}}))
    )
    result = observer.call("t", {"a": 1})
    assert (result.ok, get_diagnostic_codes(result)) == (True, ["unchecked-constraint"])
    assert "/schema.json" not in [request.path for request in site.requests]


def test_an_exception_in_a_handler_reaches_the_caller(attach, site):
    observer = attach()
    observer.goto(site.add_page("tool('t')"))
    observer.on("toolcomplete", handler := lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        observer.call("t")
    observer.off("toolcomplete", handler)
    assert observer.call("t").ok


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda observer: observer.call("t", {"a": {1}}), "cannot be sent as JSON"),
        (lambda observer: observer.call("t", '{"a": 1}'), "must be a dict"),
        (lambda observer: observer.call("t", timeuot=1), "no option timeuot"),
        (lambda observer: observer.snapshot(timeout=-1), "0 or more"),
        (lambda observer: observer.snapshot(heuristic="psychic"), "psychic"),
        (lambda observer: observer.on("toolprogres", print), "no event toolprogres"),
        (lambda observer: observer.goto("not a url"), "not a valid URL"),
    ],
)
def test_invalid_usage_raises_a_specific_error(attach, misuse, message):
    with pytest.raises(UsageError, match=message):
        misuse(attach())

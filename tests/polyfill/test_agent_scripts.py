"""Script tools as the embedder sees and calls them, on both engines."""

import pytest

STARTED = ["toolwillexecute", "toolexecuting", "toolactivated"]


def test_the_agent_names_its_engine(embed, engine):
    assert embed("return [agent.engine, agent.getContext() === context]") == [engine, True]


def test_the_watcher_is_notified_synchronously(embed):
    assert embed("""
        const remove = tool("a");
        const afterAdding = [...events];
        await context.getTools();
        remove();
        return [afterAdding, events];
    """) == [["added a"], ["added a", "removed a"]]


def test_a_record_has_what_was_registered(embed):
    assert embed("""
        tool("a", undefined, {title: "A", inputSchema: {type: "object"}, outputSchema: {x: 1},
                              annotations: {readOnlyHint: true}});
        const {title, inputSchema, outputSchema, annotations, kind} = tools.get("a");
        return [title, inputSchema, outputSchema, annotations.readOnlyHint, kind];
    """) == ["A", '{"type":"object"}', '{"x":1}', True, "script"]


def test_refused_registrations_are_reported(embed):
    assert embed("""
        tool("a"); tool("a"); tool("a b"); tool("c", null);
        await waitForIdle();
        return events;
    """) == [
        "added a",
        "rejected a: InvalidStateError, held by a script",
        "rejected a b: InvalidStateError",
        "rejected c: TypeError",
    ]


def test_registering_aborting_and_registering_again_leaves_one_tool(embed):
    assert embed("""
        tool("a")(); tool("a", () => "second");
        await waitForIdle();
        return [events.slice(), (await call("a")).json];
    """) == [["added a", "removed a", "added a"], '"second"']


@pytest.mark.parametrize(
    ("value", "json"),
    [("'42'", '"42"'), ("42", "42"), ("''", '""'), ("null", "null"), ("undefined", None)],
)
def test_a_call_gives_the_tools_own_value(embed, value, json):
    outcome = embed(f'tool("a", () => {value}); return call("a")')
    assert outcome == {"status": "completed", "json": json}


def test_a_throw_keeps_its_cause(embed):
    assert embed("""
        tool("a", () => { throw new RangeError("too far") });
        return [await call("a"), events.slice(1)];
    """) == [{"status": "error", "error": "RangeError: too far"}, [*STARTED, "toolerror"]]


@pytest.mark.parametrize("value", ["window", "Symbol()", "({big: 1n})"])
def test_a_result_that_is_not_json_is_an_error(embed, value):
    assert embed(f'tool("a", () => {value}); return call("a")')["error"].startswith("TypeError")


def test_cancelling_aborts_the_signal_and_fires_one_event(embed):
    assert embed("""
        let signal, eventCount = 0;
        context.ontoolcancel = () => eventCount++;
        tool("a", (_, options) => new Promise(() => ({signal} = options)));
        const running = call("a");
        await waitUntil(() => events.includes("toolactivated"));
        running.cancel();
        await waitForIdle();
        return [await running, signal.aborted, eventCount, events.slice(1)];
    """) == [{"status": "cancelled"}, True, 1, [*STARTED, "toolcancel"]]


def test_a_call_that_may_not_start_never_runs(embed):
    assert embed("""
        tool("a", () => events.push("ran"));
        const outcome = await call("a", {}, {mayStart: () => false});
        await waitForIdle();
        return [outcome, events.slice(1)];
    """) == [{"status": "cancelled"}, ["toolwillexecute", "toolcancel"]]


def test_overlapping_calls_get_their_own_results(embed):
    assert embed("""
        tool("a", ({n}) => n);
        const [item] = await context.getTools();
        return Promise.all([context.executeTool(item, {n: 1}), call("a", {n: 2}),
                            call("a", {n: 2}), context.executeTool(item, {n: 3})]);
    """) == ["1", *[{"status": "completed", "json": "2"}] * 2, "3"]


@pytest.mark.parametrize("engine", ["polyfill"])
def test_a_quick_call_ends_within_its_task(embed):
    assert embed("""
        tool("a");
        call("a");
        for (let turn = 0; turn < 10; turn++) await undefined;
        return events.slice(1);
    """) == [*STARTED, "toolcomplete"]


@pytest.mark.parametrize("engine", ["polyfill"])
def test_denying_removes_the_tools_and_rejects_listing(embed):
    assert embed("""
        tool("a");
        agent.deny();
        return [await context.getTools().catch(({name}) => name), events];
    """) == ["NotAllowedError", ["added a", "removed a", "rejected a: NotAllowedError"]]


@pytest.mark.parametrize("engine", ["native"])
def test_repeated_calls_share_one_listing(embed):
    before = """
        let listingCount = 0;
        const {getTools} = ModelContext.prototype;
        ModelContext.prototype.getTools = function () {
            listingCount++;
            return getTools.call(this);
        };
    """
    script = """
        tool("a"); tool("b");
        await waitForIdle();
        await call("a");
        const countAfterFirstCall = listingCount;
        for (const name of "abab") await call(name);
        return [countAfterFirstCall > 0, listingCount - countAfterFirstCall];
    """
    assert embed(script, before=before) == [True, 0]


def test_a_call_runs_the_latest_registration(embed):
    assert embed("""
        const remove = tool("a", () => "first");
        const first = await call("a");
        remove(); tool("a", () => "second");
        return [first.json, (await call("a")).json];
    """) == ['"first"', '"second"']


@pytest.mark.parametrize("engine", ["native"])
def test_the_browser_keeps_the_only_registry(embed):
    assert embed(
        """
        tool("a");
        return [context === original, (await getTools.call(context)).map(({name}) => name)];
        """,
        before="const original = document.modelContext, {getTools} = original",
    ) == [True, ["a"]]


@pytest.mark.parametrize("engine", ["native"])
def test_tools_from_before_the_install_are_reported_called_and_removed(embed):
    assert embed(
        """
        await waitForIdle();
        const outcome = await call("early", {n: 1});
        remove();
        await waitUntil(() => !tools.size);
        return [outcome, events];
        """,
        before='const remove = tool("early", (input) => input)',
    ) == [
        {"status": "completed", "json": '{"n":1}'},
        ["added early", *STARTED, "toolcomplete", "removed early"],
    ]

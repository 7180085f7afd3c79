"""The events of a call, as a page receives them from the standalone file, on both engines."""

import pytest

STARTED = ["toolwillexecute", "toolexecuting", "toolactivated"]
PREAMBLE = """
    const context = document.modelContext, onWindow = [], onContext = [];
    for (const type of ["willexecute", "executing", "activated", "progress", "complete", "error",
                        "cancel"]) {
        window.addEventListener(`tool${type}`, (event) => onWindow.push(event));
        context.addEventListener(`tool${type}`, (event) => onContext.push(event));
    }
    const {flushTasks} = await import("/tests/polyfill/support.js");
    await flushTasks();
    const call = async (input, options) => {
        const [item] = await context.getTools();
        return context.executeTool(item, input, options).catch((error) => error.name);
    };
"""
FORM = """<form id="form" toolname="a" tooldescription="d" toolautosubmit><input name="n"></form>
    <script>form.onsubmit = (e) => { e.preventDefault(); e.respondWith(window.ran = "sent") }
    </script>"""


@pytest.fixture
def run(tab, sources, engine):
    """Returns what `script` returns, and the events, which must be the same on both targets."""

    def run(script, html=""):
        page = tab(engine, injected=True)
        page.goto(sources.add_page(html=html, path="/lifecycle"))
        value, on_window, on_context = page.evaluate(f"""async () => {{
            {PREAMBLE}
            const value = await (async () => {{ {script} }})();
            await flushTasks();
            return [value, ...[onWindow, onContext].map((events) => events.map((event) => {{
                const {{isTrusted, error, ...carried}} = event;
                return {{...carried, type: event.type, toolName: event.toolName,
                         ...(error && {{error: error.message}})}};
            }}))];
        }}""")
        assert on_window == on_context
        return value, on_window

    return run


@pytest.fixture
def failure_name(tab, engine):
    """On the native engine the error is the browser's, and Chromium 156 has a generic one."""
    is_older = engine == "native" and tab(engine).context.browser.version < "161"
    return "UnknownError" if is_older else "OperationError"


def get_types(events):
    return [event["type"] for event in events]


def test_a_call_that_succeeds(run):
    _, events = run("""
        tool("a", async (input, {reportProgress}) => {
            await flushTasks();
            reportProgress({progress: 1, total: 2, message: "half"});
            return {got: input};
        });
        await call({n: 1});
    """)
    assert {(event.pop("toolName"), event.pop("callId")) for event in events[1:]} == {
        (events[0].pop("toolName"), events[0].pop("callId"))
    }
    assert events[-1].pop("duration") >= 0
    assert events == [
        {"type": "toolwillexecute", "arguments": {"n": 1}, "agentInfo": None},
        {"type": "toolexecuting"},
        {"type": "toolactivated"},
        {"type": "toolprogress", "progress": 1, "total": 2, "message": "half"},
        {"type": "toolcomplete", "result": {"got": {"n": 1}}},
    ]


def test_a_throw_is_carried_by_toolerror(run):
    _, events = run('tool("a", () => { throw new Error("broken") }); await call()')
    assert get_types(events) == [*STARTED, "toolerror"]
    assert events[-1]["error"] == "broken"


def test_each_call_has_its_own_id(run):
    _, events = run('tool("a"); await Promise.all([call(), call()])')
    assert len({event["callId"] for event in events}) == 2


@pytest.mark.parametrize("target", ["window", "context"])
@pytest.mark.parametrize(
    "veto",
    [
        "e.preventDefault()",
        "e.waitUntil(flushTasks().then(() => false))",
        "e.waitUntil(Promise.reject())",
    ],
)
@pytest.mark.parametrize(
    ("script", "html"),
    [('tool("a", () => window.ran = true);', ""), ("", FORM)],
    ids=["js", "form"],
)
def test_a_veto_stops_the_call(run, failure_name, target, veto, script, html):
    value, events = run(
        f"""{script}
        {target}.addEventListener("toolwillexecute", (e) => {veto});
        return [await call(), "ran" in window];""",
        html,
    )
    assert value == [failure_name, False]
    assert get_types(events) == ["toolwillexecute", "toolcancel"]


def test_consent_defers_the_call_until_every_listener_resolves(run):
    value, events = run("""
        let consents = 0;
        tool("a", () => consents);
        const consent = (rounds) => async () => { while (rounds--) await flushTasks(); consents++ };
        for (const [target, give] of [[window, consent(1)], [context, consent(2)]]) {
            target.addEventListener("toolwillexecute", (event) => event.waitUntil(give()));
        }
        return call();
    """)
    assert (value, get_types(events)) == ("2", [*STARTED, "toolcomplete"])


def test_an_abort_while_consent_is_awaited_ends_the_call(run):
    value, events = run("""
        const controller = new AbortController(), consent = Promise.withResolvers();
        tool("a", () => window.ran = true);
        context.ontoolwillexecute = (e) => { e.waitUntil(consent.promise); controller.abort() };
        context.ontoolcancel = consent.resolve;
        await Promise.all([call({}, {signal: controller.signal}), consent.promise]);
        await flushTasks();
        return "ran" in window;
    """)
    assert (value, get_types(events)) == (False, ["toolwillexecute", "toolcancel"])


def test_nothing_follows_a_cancel(run):
    _, events = run("""
        const controller = new AbortController(), ended = Promise.withResolvers();
        tool("a", async (_, {signal, reportProgress}) => {
            await new Promise((resolve) => { signal.onabort = resolve; controller.abort() });
            reportProgress({progress: 1});
            ended.resolve();
        });
        await Promise.all([call({}, {signal: controller.signal}), ended.promise]);
    """)
    assert get_types(events) == [*STARTED, "toolcancel"]


def test_a_form_has_the_same_events(run):
    value, events = run('return call({n: "1"})', FORM)
    assert (value, get_types(events)) == ("sent", [*STARTED, "toolcomplete"])
    assert (events[0]["arguments"], events[-1]["result"]) == ({"n": "1"}, "sent")

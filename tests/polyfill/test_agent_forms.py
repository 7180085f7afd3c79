"""Forms as the embedder sees and calls them, on both engines."""

import json

import pytest

STARTED = ["toolwillexecute", "toolexecuting", "toolactivated"]
MANUAL = """<form id="form" toolname="book" tooldescription="Books" method="dialog">
    <input name="city" required><button>Book</button></form>"""
AUTOMATIC = MANUAL.replace("<form", "<form toolautosubmit")
RESPOND = """
    await waitForIdle();
    form.onsubmit = (event) => {
        event.preventDefault();
        event.respondWith({city: form.city.value, agent: event.agentInvoked});
    };
"""
BOOKED = {"status": "completed", "json": '{"city":"Oslo","agent":true}'}


def test_a_form_is_reported_once_the_polyfill_is_idle(embed):
    kind, schema = embed(
        """
        await waitForIdle();
        return [tools.get("book").kind, tools.get("book").inputSchema];
        """,
        MANUAL,
    )
    assert kind == "form"
    assert json.loads(schema) == {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    }


def test_every_change_to_a_form_is_reported_once_idle(embed):
    assert embed(f"""
        const seen = [];
        for (const change of [
            () => document.body.insertAdjacentHTML("beforeend", `{MANUAL}`),
            () => form.insertAdjacentHTML("beforeend", "<input name=day>"),
            () => form.setAttribute("toolname", "reserve"),
            () => form.remove(),
        ]) {{
            change();
            await waitForIdle();
            seen.push([...tools.values()].map(({{name, inputSchema}}) =>
                `${{name}}: ${{Object.keys(JSON.parse(inputSchema).properties)}}`));
        }}
        return seen;
    """) == [["book: city"], ["book: city,day"], ["reserve: city,day"], []]


def test_forms_that_cannot_register_are_reported(embed):
    html = MANUAL + MANUAL + '<form toolname="a b" tooldescription=""></form><form toolname="c">'
    assert embed("await waitForIdle(); return events", html) == [
        "added book",
        "rejected book: InvalidStateError, held by a form",
        "rejected a b: InvalidStateError",
        "rejected c: InvalidStateError",
    ]


def test_an_automatic_form_returns_its_response(embed):
    script = RESPOND + 'return [await call("book", {city: "Oslo"}), events.slice(1)]'
    assert embed(script, AUTOMATIC) == [BOOKED, [*STARTED, "toolcomplete"]]


def test_a_default_submission_has_no_value(embed):
    script = 'await waitForIdle(); return call("book", {city: "Oslo"})'
    assert embed(script, AUTOMATIC) == {"status": "submitted"}


@pytest.mark.parametrize(
    ("action", "outcome", "last"),
    [("submit", BOOKED, "toolcomplete"), ("cancel", {"status": "cancelled"}, "toolcancel")],
)
def test_a_manual_form_waits_to_be_submitted_or_cancelled(embed, action, outcome, last):
    script = f"""{RESPOND}
        const running = call("book", {{city: "Oslo"}});
        await waitUntil(() => events.includes("awaiting submit"));
        await waitForIdle();
        running.{action}();
        const outcome = await running;
        await waitForIdle();
        return [outcome, events.slice(1)];
    """
    assert embed(script, MANUAL) == [outcome, [*STARTED, "awaiting submit", last]]


def test_a_form_can_be_called_again_immediately_after_a_cancel(embed):
    script = f"""{RESPOND}
        const first = call("book", {{city: "Rome"}});
        await waitUntil(() => events.includes("awaiting submit"));
        first.cancel();
        events.length = 0;
        const second = call("book", {{city: "Oslo"}});
        await waitUntil(() => events.includes("awaiting submit"));
        second.submit();
        return second;
    """
    assert embed(script, MANUAL) == BOOKED


def test_a_veto_leaves_the_form_unfilled(embed):
    script = """
        await waitForIdle();
        context.ontoolwillexecute = () => false;
        return [await call("book", {city: "Oslo"}), form.city.value];
    """
    assert embed(script, AUTOMATIC) == [{"status": "vetoed"}, ""]


@pytest.mark.parametrize(
    ("arguments", "error_name", "field"),
    [("{}", "OperationError", "city"), ("{town: 'Oslo'}", "DataError", "town")],
)
def test_rejected_input_names_the_field(embed, arguments, error_name, field):
    outcome = embed(f'await waitForIdle(); return call("book", {arguments})', AUTOMATIC)
    assert outcome["error"].startswith(error_name)
    assert field in outcome["error"]


def test_a_missing_submit_button_is_named(embed):
    html = MANUAL.replace("<button>Book</button>", "")
    outcome = embed('await waitForIdle(); return call("book", {city: "Oslo"})', html)
    assert outcome["error"] == "OperationError: The form has no submit button"


def test_a_rejected_response_keeps_its_cause(embed):
    script = """
        await waitForIdle();
        form.onsubmit = (event) => {
            event.preventDefault();
            event.respondWith(Promise.reject(new RangeError("full")));
        };
        return call("book", {city: "Oslo"});
    """
    assert embed(script, AUTOMATIC) == {"status": "error", "error": "RangeError: full"}


@pytest.mark.parametrize("engine", ["native"])
@pytest.mark.parametrize("html", [AUTOMATIC, MANUAL], ids=["automatic", "manual"])
def test_an_external_call_fires_lifecycle_events(embed, html):
    script = f"""{RESPOND}
        const [item] = await context.getTools();
        const running = executeTool.call(context, item, {{city: "Oslo"}});
        await waitUntil(() => events.includes("toolactivated"));
        if (!form.hasAttribute("toolautosubmit")) form.requestSubmit();
        await waitUntil(() => events.includes("toolcomplete"));
        return [await running, events.slice(1)];
    """
    assert embed(script, html, before="const {executeTool} = document.modelContext") == [
        BOOKED["json"],
        [*STARTED, "toolcomplete"],
    ]

"""Pages that replace built-ins, or that are very large."""

import pytest

FORM = """<form id="form" toolname="form" tooldescription="d" toolautosubmit>
    <select name="n" required><option>x<option>y</select></form>"""
REPLACED = [
    "Promise",
    "JSON",
    "Map",
    "Set",
    "WeakMap",
    "URL",
    "Event",
    "AbortController",
    "MessageChannel",
    "setTimeout",
    "queueMicrotask",
    "scheduler",
    "performance",
    "origin",
    "parent",
]


@pytest.mark.parametrize(
    "tampering",
    [
        f"for (const name of {REPLACED}) window[name] = undefined",
        "JSON.stringify = JSON.parse = Promise.resolve = Promise.all = () => { throw 1 }",
        "Array.prototype.toJSON = () => 'mangled'",
        "Object.prototype.toJSON = () => 'mangled'",
    ],
    ids=["globals", "methods", "array", "object"],
)
def test_replaced_built_ins_change_nothing(embed, tampering):
    script = f"""
        const restore = [window, JSON, Promise].map((owner) =>
            [owner, Object.getOwnPropertyDescriptors(owner)]);
        {tampering};
        await context.registerTool({{name: "script", description: "d", execute: (input) => input,
                                    inputSchema: {{required: ["n"]}}}});
        document.body.innerHTML = `{FORM}`;
        form.onsubmit = (event) => {{ event.preventDefault(); event.respondWith([form.n.value]) }};
        await waitForIdle();
        const results = [
            (await context.getTools())[1].inputSchema.required,
            tools.get("form").inputSchema.includes('"enum":["x","y"]'),
            (await call("script", '{{"n":[1]}}')).json,
            (await call("form", '{{"n":"y"}}')).json,
        ];
        // Playwright needs them to serialise the result.
        for (const [owner, descriptors] of restore) Object.defineProperties(owner, descriptors);
        delete Array.prototype.toJSON;
        delete Object.prototype.toJSON;
        return results;
    """
    assert embed(script) == [["n"], True, '{"n":[1]}', '["y"]']


def test_ten_thousand_tools_are_added_and_removed(embed):
    assert embed("""
        const controller = new AbortController();
        await Promise.all(Array.from({length: 10_000}, (_, n) => context.registerTool(
            {name: `t${n}`, description: "d", execute: () => n}, {signal: controller.signal})));
        const results = [(await context.getTools()).length, tools.size, (await call("t9999")).json];
        controller.abort();
        return [...results, tools.size];
    """) == [10_000, 10_000, "9999", 0]


def test_a_large_subtree_with_no_form_costs_one_query_and_no_task(embed):
    assert embed("""
        await waitForIdle();
        let queries = 0;
        const {querySelectorAll} = Element.prototype;
        Element.prototype.querySelectorAll = function (selector) {
            queries++;
            return querySelectorAll.call(this, selector);
        };
        const list = document.body.appendChild(document.createElement("ul"));
        for (let n = 0; n < 5000; n++) list.insertAdjacentHTML("beforeend", "<li><input></li>");
        for (const item of list.children) item.className = "changed";
        agent.refresh();
        return [queries, isWorking()];
    """) == [1, False]

"""The opt-in API of early drafts."""

LEGACY = """
    (await import("/polyfill/legacy.js")).installLegacy(agent);
    const define = (name) => ({name, description: "d", execute: () => name});
    const old = navigator.modelContext;
"""


def test_navigator_has_the_documents_context(embed):
    script = 'await old.registerTool(define("a")); return [old === context, await call("a")]'
    assert embed(LEGACY + script) == [True, {"status": "completed", "json": '"a"'}]


def test_provide_context_replaces_every_tool(embed):
    script = """
        old.provideContext({tools: [define("a"), define("b")]});
        old.provideContext({tools: [define("b"), define("c")]});
        await waitForIdle();
        return [[...tools.keys()], (await context.getTools()).map(({name}) => name)];
    """
    assert embed(LEGACY + script) == [["b", "c"], ["b", "c"]]


def test_tools_are_removed_by_name_or_all_at_once(embed):
    script = """
        const registered = ["a", "b"].map((name) => old.registerTool(define(name)));
        old.unregisterTool("a");
        old.unregisterTool("unknown");
        await Promise.all(registered);
        const left = [...tools.keys()];
        old.clearContext();
        return [left, await context.getTools()];
    """
    assert embed(LEGACY + script) == [["b"], []]


def test_a_signal_still_removes_its_tool(embed):
    assert embed(LEGACY + 'tool("a")(); return [events, await context.getTools()]') == [
        ["added a", "removed a"],
        [],
    ]

"""Each way for a page to say that its tools are changing, on both engines."""

import pytest

META = '<meta name="tool-stability" content="pending">'


def test_scopes_nest_and_end_in_any_order_and_only_once(embed):
    assert embed("""
        const a = context.beginToolUpdate(), b = context.beginToolUpdate();
        return [() => {}, a.end, a.end, b.end].map((step) => (step(), holds.length));
    """) == [2, 1, 1, 0]


def test_a_scope_is_disposable(embed):
    assert embed("""
        let inside;
        { using update = context.beginToolUpdate(); inside = [...holds]; }
        return [inside, holds];
    """) == [["scope"], []]


@pytest.mark.parametrize(
    ("html", "held"),
    [
        (META, ["meta"]),
        (META + META, ["meta"]),
        ('<meta name=" Tool-Stability" content="PENDING ">', ["meta"]),
        ('<meta name="tool-stability" content="stable">', []),
        (f"<template>{META}</template>", []),
    ],
)
def test_the_meta_tag_holds(embed, html, held):
    assert embed("return holds", html) == held


def test_a_meta_tag_that_comes_later_holds(embed):
    script = f"document.head.innerHTML += `{META}`; agent.refresh(); return holds"
    assert embed(script) == ["meta"]


@pytest.mark.parametrize(
    "declare", ["context.toolsAreStable()", "tool('a', undefined, {}, {isFinal: true})"]
)
def test_declaring_ends_the_meta_hold_permanently_and_leaves_scopes_open(embed, declare):
    script = f"""
        context.beginToolUpdate();
        {declare};
        document.head.innerHTML += `{META}`;
        await waitForIdle();
        return [holds, events.at(-1)];
    """
    assert embed(script, META) == [["scope"], "declared"]


def test_a_final_tool_that_is_refused_declares_nothing(embed):
    assert embed("tool('a b', undefined, {}, {isFinal: true}); return holds", META) == ["meta"]


@pytest.mark.parametrize("settle", ["resolve", "reject"])
@pytest.mark.parametrize(
    ("hold", "kind"),
    [
        ("context.waitForToolsUntil(promise)", "promise"),
        ("context.ontoolobservation = (e) => e.waitUntil(promise); agent.observe()", "observation"),
    ],
)
def test_a_promise_holds_until_it_settles(embed, hold, kind, settle):
    assert embed(f"""
        const {{promise, resolve, reject}} = Promise.withResolvers();
        {hold};
        await waitForIdle();
        const held = [...holds];
        {settle}();
        await waitUntil(() => !holds.length);
        return held;
    """) == [kind]


def test_an_observation_cannot_be_held_afterwards(embed):
    assert embed("""
        let event;
        context.addEventListener("toolobservation", (fired) => event = fired);
        agent.observe();
        try { event.waitUntil(1) } catch ({name}) {
            return [event instanceof ToolObservationEvent, name, holds];
        }
    """) == [True, "InvalidStateError", []]


def test_the_proposals_route_change_ends_its_scope_on_a_failure(embed):
    assert embed("""
        async function navigate(load) {
            const update = document.modelContext.beginToolUpdate();
            try { await load(); } finally { update.end(); }
        }
        const failing = navigate(() => import("/missing.js"));
        return [[...holds], await failing.catch(() => holds)];
    """) == [["scope"], []]


def test_a_pages_own_flag_may_share_a_methods_name(embed):
    assert embed("""
        const before = window.toolsAreStable;
        window.toolsAreStable = true;
        return [before, window.toolsAreStable, typeof context.toolsAreStable];
    """) == [None, True, "function"]

import pytest

from support.site import get_diagnostic_codes, get_tool_names

META = '<meta name="tool-stability" content="pending">'
# The probe does not track a derived signal, so only the hold can delay the snapshot.
HIDDEN_WAIT = (
    "await new Promise((resolve) => AbortSignal.any([AbortSignal.timeout(150)]).onabort = resolve);"
)


@pytest.mark.parametrize("heuristic", ["auto", "signal"])
@pytest.mark.parametrize(
    ("html", "before", "after"),
    [
        (META, "", "mc.toolsAreStable()"),
        ('<META NAME="Tool-Stability" CONTENT=" Pending ">', "", "mc.toolsAreStable()"),
        (META, "", "tool('b', undefined, {}, {isFinal: true})()"),
        (
            "",
            "const a = mc.beginToolUpdate(), b = mc.beginToolUpdate(); a.end(); a.end()",
            "b.end()",
        ),
        (META, "const a = mc.beginToolUpdate(); mc.toolsAreStable()", "a[Symbol.dispose]()"),
        ("", "const p = Promise.withResolvers(); mc.waitForToolsUntil(p.promise)", "p.reject()"),
    ],
    ids=[
        "meta",
        "meta with other case",
        "isFinal",
        "nested scopes",
        "scope outlasts the declaration",
        "promise",
    ],
)
def test_each_hold_is_awaited(observer, site, heuristic, html, before, after):
    script = f"const mc = document.modelContext; {before}; {HIDDEN_WAIT} tool('a'); {after}"
    snapshot = observer.goto(site.add_page(script, html), heuristic=heuristic)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "declared")


def test_a_declaration_ends_the_wait(observer, site):
    site.add_gate("/slow")
    url = site.add_page(
        "fetch('/slow').then(Object); tool('a'); document.modelContext.toolsAreStable()", META
    )
    snapshot = observer.goto(url)
    assert snapshot.verdict == "declared"
    assert "the page declared its tools stable" in snapshot.ignored[0]


def test_a_declaration_does_not_cover_a_later_call(observer, site):
    observer.goto(
        site.add_page("""tool('more', () => { sleep(200).then(() => tool('b')) });
                     document.modelContext.toolsAreStable()""")
    )
    result = observer.call("more")
    assert (result.added, result.snapshot.verdict) == (["b"], "inferred")


def test_closed_scope_does_not_cover_other_tasks(observer, site):
    url = site.add_page("""const scope = document.modelContext.beginToolUpdate(); tool('a');
                       scope.end(); await sleep(200); tool('b')""")
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a", "b"], "inferred")


def test_an_expired_hold_affects_only_the_snapshot_that_it_delayed(observer, site):
    url = site.add_page("document.modelContext.beginToolUpdate(); await sleep(600); tool('late')")
    snapshot = observer.goto(url, hold_timeout=200)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["late"], "timeout")
    assert get_diagnostic_codes(snapshot) == ["hold-expired"]
    assert f"beginToolUpdate() at {url}:" in snapshot.diagnostics[0].message
    assert observer.snapshot(hold_timeout=200).verdict == "inferred"


def test_a_deadline_gives_the_partial_list_and_what_was_awaited(observer, site):
    observer.page.goto(site.add_page("tool('a')", META))
    observer.snapshot(heuristic="load")
    snapshot = observer.snapshot(timeout=300)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "timeout")
    assert "tool-stability" in snapshot.blockers[0]


@pytest.mark.parametrize("listen", ["mc.ontoolobservation = h", "mc.addEventListener(TYPE, h)"])
def test_toolobservation_fires_once_before_each_snapshot_and_can_hold_it(observer, site, listen):
    site.add_script(
        "/late.js",
        f"""let n = 0; const mc = document.modelContext, TYPE = 'toolobservation';
        const h = (event) => event.waitUntil((async () => {{ {HIDDEN_WAIT} tool(`t${{++n}}`) }})());
        {listen}""",
    )
    assert get_tool_names(
        observer.goto(site.add_page("await sleep(30); import('/late.js?delay=50')"))
    ) == ["t1"]
    assert get_tool_names(observer.snapshot()) == ["t1", "t2"]


def test_a_hold_in_a_frame_holds_the_page(observer, site):
    site.add_page(
        f"const s = document.modelContext.beginToolUpdate(); {HIDDEN_WAIT} tool('inner'); s.end()",
        path="/frame",
    )
    url = site.add_page(
        "onload = () => document.modelContext.toolsAreStable()",
        META + '<iframe src="/frame"></iframe>',
    )
    assert get_tool_names(observer.goto(url)) == ["inner"]

"""`window.toolManager`, from the specification's draft."""

import pytest

from support.site import get_diagnostic_codes, get_tool_names

DEFINE = """<script>
  const register = (name, execute = () => name, members = {}, properties = {}) =>
    toolManager.registerTool({name, execute, naturalLanguageProperties:
      {description: "d", inputSchema: {}, outputSchema: {}, ...properties}, ...members});
  const HIDDEN = {naturalLanguageProperties: undefined};
  const waitForChange = (source) => new Promise((resolve) => source.onchange = resolve);
  async function listTools(target = window, options = {}) {
    const source = new ToolSource(target, options);
    await waitForChange(source);
    return source.tools;
  }
</script>"""


@pytest.fixture
def observer(attach, engine):
    return attach(engine, draft=True)


@pytest.fixture
def run_script(observer, site):
    """`run_script(body)` returns the result of an async function body in a page."""

    def run_script(body, html=""):
        observer.goto(site.add_page(html=DEFINE + html))
        return observer.page.evaluate(f"async () => {{ {body} }}")

    return run_script


@pytest.mark.parametrize(
    "script",
    [
        "window.toolManager?.registerTool({name: 'a', execute() {}})",
        "if ('toolManager' in window) toolManager.registerTool({name: 'a', execute() {}})",
    ],
)
def test_the_api_is_absent_and_reported_by_default(attach, engine, site, script):
    observer = attach(engine)
    snapshot = observer.goto(site.add_page(script))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == ([], ["draft-api"])
    assert not observer.page.evaluate("'toolManager' in window")


@pytest.mark.parametrize(
    "script",
    [
        "window.toolManager?.registerTool({}) ?? tool('a')",
        "const toolManager = {registerTool() {}}",
    ],
    ids=["fallback", "own-object"],
)
def test_no_diagnostic_unless_the_draft_explains_an_empty_list(attach, site, script):
    assert get_diagnostic_codes(attach().goto(site.add_page(script))) == []


def test_a_tool_is_listed_with_boolean_hints_and_is_callable(observer, site):
    script = """register('a', (input) => input, {}, {title: 'A', annotations:
      {effectHint: 'none', outputTrustHint: 'untrusted'}})"""
    snapshot = observer.goto(site.add_page(script, DEFINE))
    [tool] = snapshot.tools
    assert (tool.title, get_diagnostic_codes(snapshot)) == ("A", [])
    assert {hint for hint, is_set in tool.annotations.items() if is_set} == {
        "readOnlyHint",
        "untrustedContentHint",
    }
    assert observer.call("a", {"n": 1}).value == {"n": 1}


def test_a_tool_without_natural_language_properties_is_hidden_from_agents(observer, site):
    snapshot = observer.goto(
        site.add_page("register('a'); register('b', undefined, HIDDEN)", DEFINE)
    )
    assert (get_tool_names(snapshot), observer.call("b").status) == (["a"], "not_found")
    script = """async () => [await document.modelContext.getTools(), await listTools()]
      .map((tools) => tools.map(({name}) => name))"""
    assert observer.page.evaluate(script) == [["a"], ["a", "b"]]


def test_both_versions_share_one_registry(run_script):
    assert run_script("""
        const context = document.modelContext, getName = (error) => error.name;
        tool("old", () => ({n: 1}), {annotations: {consequentialHint: true}});
        await register("new");
        await register("hidden", undefined, HIDDEN);
        const [item] = await context.getTools(), old = (await listTools()).at(-1);
        return [
          await context.executeTool(item), await old.execute(), old.annotations.effectHint,
          old instanceof Tool, await register("old").catch(getName),
          ...await Promise.all(["new", "hidden"].map((name) =>
            context.registerTool({name, description: "d", execute() {}}).catch(getName))),
        ];
    """) == ["new", {"n": 1}, "consequential", True, *["InvalidStateError"] * 3]


def test_invalid_definitions_are_rejected(run_script):
    assert run_script("""
        return Promise.all([
          register("a", undefined, {}, {outputSchema: undefined}),
          register("b", undefined, {}, {annotations: {effectHint: "other"}}),
          register("c", undefined, {}, {description: ""}),
          register("d", undefined, {exposedToOrigins: ["http://a.test"]}),
        ].map((promise) => promise.catch(({name}) => name)));
    """) == ["TypeError", "TypeError", "InvalidStateError", "SecurityError"]


def test_a_source_tracks_registrations_until_its_signal_aborts(run_script):
    assert run_script("""
        const registration = new AbortController(), tracking = new AbortController();
        await register("a", undefined, {signal: registration.signal});
        const source = new ToolSource(window, {signal: tracking.signal});
        const counts = [source.tools.length];
        await waitForChange(source);
        const [first] = source.tools;
        registration.abort();
        register("a");
        await waitForChange(source);
        counts.push(source.tools.length);
        tracking.abort();
        counts.push(source.tools.length);
        await waitForChange(source);
        return [counts, await first.execute().catch(({name}) => name)];
    """) == [[0, 1, 0], "NotFoundError"]


def test_execute_returns_json_or_a_clone_and_wraps_a_throw(run_script):
    assert run_script("""
        await register("a", () => {});
        await register("b", () => { throw new RangeError("too far") });
        await register("c", ({value}) => value, HIDDEN);
        await register("d", () => ({n: 1n}));
        const [a, b, c, d] = await listTools();
        const error = await b.execute().catch((error) => error);
        return [
          await a.execute() === null,
          [error instanceof ToolExecutionError, error.message, error.cause instanceof RangeError],
          await c.execute({value: new Map()}) instanceof Map,
          await d.execute().catch(({name}) => name),
        ];
    """) == [True, [True, "too far", True], True, "OperationError"]


def test_wait_for_tools_until_holds_the_snapshot(observer, site):
    script = "toolManager.waitForToolsUntil(sleep(200).then(() => register('late')))"
    snapshot = observer.goto(site.add_page(script, DEFINE), heuristic="signal")
    assert (get_tool_names(snapshot), snapshot.verdict) == (["late"], "declared")


@pytest.mark.parametrize(
    ("allow", "expected"), [("tool-composition", ["any", "named"]), ("tools", []), ("", [])]
)
def test_a_cross_origin_tool_needs_the_policy_and_its_own_opt_in(observer, site, allow, expected):
    script = """const ancestors = [...location.ancestorOrigins];
      register('any', undefined, {composedUnderAncestorOrigins: ['*']});
      register('named', undefined, {composedUnderAncestorOrigins: ancestors});
      register('exposed', undefined, {exposedToOrigins: ancestors})"""
    site.add_page(script, DEFINE, path="/frame")
    frame_url = site.get_url("/frame", "localhost")
    html = f'{DEFINE}<iframe allow="{allow}" src="{frame_url}"></iframe>'
    assert get_tool_names(observer.goto(site.add_page(html=html))) == expected
    call_all = """async (url) => Promise.all(
      (await listTools(frames[0], {fromOrigins: [url]})).map((tool) => tool.execute()))"""
    assert observer.page.evaluate(call_all, frame_url) == ["exposed"]


def test_a_header_that_denies_composition_hides_the_drafts_tools(observer, site):
    headers = {"Permissions-Policy": "tool-composition=()"}
    url = site.add_page("register('a'); tool('b')", DEFINE, headers=headers)
    assert get_tool_names(observer.goto(url)) == ["b"]

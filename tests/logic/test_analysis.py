"""A wrong `endless` or `inert` can lose a tool, where a wrong "unknown" only costs time."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness._analysis.call_site import analyze_stack, find_continuation
from webmcp_harness._analysis.script import Script
from webmcp_harness._analysis.syntax import locate
from webmcp_harness._analysis.tool_paths import leads_to_tool
from webmcp_harness._trace.events import StackFrame

STATEMENTS = st.sampled_from(
    [
        "draw();",
        "n += 1;",
        "log('if (x) return');",
        "/* return */",
        r"/^https:\/\//.test(url);",
        "/'/.test(url);",
        "log(`${`'`}//`);",
        "if (x > 9) x = 0;",
        "items.map(() => { return 1 });",
    ]
)
FILLER = st.lists(STATEMENTS, max_size=4).map(" ".join)
EXITS = st.sampled_from(["if (done) return;", "if (done) { throw error }"])
LOOPS = st.sampled_from(
    [
        "function tick() {{ {} @setTimeout(tick, 50); }}",
        "const tick = () => {{ {} @requestAnimationFrame(() => tick()); }}",
        "async function tick() {{ {} await @fetch(url); tick(); }}",
        "async function run() {{ while (true) {{ {} await @fetch(url); }} }}",
        "async function run() {{ for (;;) {{ {} await @fetch(url); }} }}",
    ]
)


def analyze(marked_source, kind="timer"):
    """`@` marks the position of the stack frame."""
    return analyze_stack(kind, [locate(marked_source.replace("@", ""), marked_source.index("@"))])


@given(LOOPS, FILLER)
def test_a_loop_without_an_exit_is_endless(loop, filler):
    assert analyze(loop.format(filler)).endless


@given(LOOPS, FILLER, EXITS, FILLER)
def test_a_loop_with_an_exit_is_not_endless(loop, before, exit_statement, after):
    assert not analyze(loop.format(f"{before} {exit_statement} {after}")).endless


@pytest.mark.parametrize(
    "source",
    [
        "function load() { @fetch(url).then(show, () => setTimeout(load, 9)) }",
        "function load() { @fetch(url).then(show).catch(load) }",
        "function load() { @fetch(url); button.onclick = load }",
        "function tick() { isRunning && @setTimeout(tick); draw() }",
        "async function run() { for (let n = 0; n < 9; n++) await @fetch(url) }",
    ],
)
def test_a_conditional_repetition_is_not_endless(source):
    assert not analyze(source).endless


@pytest.mark.parametrize(
    ("source", "endless", "inert"),
    [
        ("id = @setInterval(() => { clock.textContent = new Date().toISOString() })", True, True),
        ("function show() { n++ } id = @setInterval(() => show())", True, True),
        ("id = @setInterval(() => { count.value++ })", True, True),
        ("id = @setInterval(() => { if (n) count.value++ })", True, False),
        ("id = @setInterval(async () => { user.value = await fetch(url) })", True, False),
        ("@setInterval(() => check());", True, False),
        ("id = @setInterval(() => check())", False, False),
        ("function show() { n++ } (show) => { id = @setInterval(() => show()) }", False, False),
        ("id = @setInterval(() => { location.href = next })", False, False),
        ("() => { const id = @setInterval(tick); return () => clearInterval(id) }", True, False),
        ("() => { const id = @setInterval(() => done && clearInterval(id)) }", False, False),
    ],
)
def test_an_intervals_callback(source, endless, inert):
    assert analyze(source, "interval")[:2] == (endless, inert)


@pytest.mark.parametrize(
    ("handler", "inert"),
    [
        ("(event) => console.log(event.data)", True),
        ("(event) => render(event.data)", False),
        ("(event) => import(event.data)", False),
        ("(event) => { state.isReady = true }", False),
        ("resolve", False),
    ],
)
def test_a_message_handler(handler, inert):
    assert analyze(f"socket.onmessage @= {handler}", "listen").inert == inert


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("function start() { fetch(url).then(add) } socket.onmessage @= start", True),
        ("new Promise((resolve) => socket.@addEventListener('message', resolve))", True),
        ("function render() { list.append(item) } socket.onmessage @= render", False),
    ],
)
def test_a_handler_that_refers_to_a_registration_leads_to_a_tool(source, expected):
    names = Script("window.add = () => document.modelContext.registerTool(tool)").registering_names
    continuation = find_continuation([locate(source.replace("@", ""), source.index("@"))])
    assert leads_to_tool(*continuation, names) == expected


@given(
    st.text("(){}[];,'\"`/*\\ =>.<whilefortuacnscrip\n\ud83d😀", max_size=60), st.integers(0, 70)
)
def test_any_text_can_be_analyzed(text, column):
    frame = StackFrame("https://a/", 1, column, "", 1, 1)
    for script in Script(text), Script(f"<script>{text}", is_html=True):
        assert not analyze_stack("timer", [script.locate(frame)]).names_tools


@pytest.mark.parametrize(("distance", "expected"), [(100, True), (40_000, False)])
def test_code_in_a_large_script_is_the_applications_only_near_a_webmcp_name(distance, expected):
    script = Script(f"setTimeout(f);{' ' * distance}document.modelContext;{' ' * 40_000}")
    assert script.is_application_code(StackFrame("https://a/", 1, 1, "", 1, 1)) == expected

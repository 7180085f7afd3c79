"""The file that a site loads by itself."""

import gzip

import pytest

from webmcp_fixtures.server import Reply

STRICT = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'; trusted-types"
FORM = '<form toolname="form" tooldescription="d" toolautosubmit><input name="n"></form>'
USE = """async () => {
    const context = document.modelContext;
    addEventListener("submit", (event) => { event.preventDefault(); event.respondWith("sent") });
    const update = context.beginToolUpdate();
    await context.registerTool({name: "script", description: "d", execute: () => "ran"});
    update.end();
    const results = [];
    for (const tool of await context.getTools()) results.push(await context.executeTool(tool));
    return results;
}"""


@pytest.fixture
def page(launch, engine):
    page = launch(engine).new_page()
    yield page
    page.close()


@pytest.fixture
def script_tag(site, standalone):
    return f'<script src="{site.add_script("/polyfill.js", standalone.read_bytes())}"></script>'


def test_file_is_at_most_16_kb_gzipped(standalone):
    assert len(gzip.compress(standalone.read_bytes())) <= 16_000


def test_strict_csp_reports_no_violation(page, site, script_tag):
    messages = []
    page.on("console", lambda message: messages.append(message.text))
    headers = {"Content-Security-Policy": STRICT}
    page.goto(site.route("/", Reply(script_tag + FORM, headers=headers)))
    assert page.evaluate(USE) == ["sent", "ran"]
    assert messages == []


def test_works_with_a_paused_fake_clock(page, site, script_tag):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(site.route("/", Reply(script_tag + FORM)))
    assert page.evaluate(USE) == ["sent", "ran"]


def test_a_second_copy_does_not_replace_the_first(page, site, script_tag):
    first = "<script>first = document.modelContext.registerTool</script>"
    page.goto(site.route("/", Reply(script_tag + first + script_tag + FORM)))
    assert page.evaluate("first === document.modelContext.registerTool")
    assert page.evaluate(USE) == ["sent", "ran"]


def test_native_wait_for_tools_until_is_not_replaced(launch, site, script_tag):
    read = "<script>methods.push(document.modelContext.waitForToolsUntil)</script>"
    with launch("native").new_page() as page:
        page.goto(site.route("/", Reply(f"<script>methods = []</script>{read}{script_tag}{read}")))
        assert page.evaluate("methods[1] === (methods[0] ?? methods[1]) && !!methods[1]")


def test_frames_that_each_load_it_share_tools(page, site, script_tag):
    register = f"""<script>document.modelContext.registerTool(
        {{name: "a", description: "d", execute: () => "ran"}}, {{exposedTo: ["{site.get_url()}"]}},
    ).then(() => parent.postMessage("ready", "*"))</script>"""
    site.route("/frame", Reply(script_tag + register))
    frame = site.get_url("/frame", host="localhost")
    ready = "<script>ready = new Promise((resolve) => onmessage = resolve)</script>"
    page.goto(site.route("/", Reply(f'{script_tag}{ready}<iframe allow=tools src="{frame}">')))
    script = """async (origin) => {
        await ready;
        const [tool] = await document.modelContext.getTools({fromOrigins: [origin]});
        return document.modelContext.executeTool(tool);
    }"""
    assert page.evaluate(script, frame) == "ran"

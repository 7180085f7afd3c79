"""The same scripts on Chromium alone, on the polyfill, and on the polyfill over Chromium.

An older Chromium is compared only with the polyfill over it, which must leave it unchanged.
"""

import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import Error

from webmcp_fixtures.server import Reply

CASES = [
    (file.stem, quoted or bare)
    for file in sorted(Path(__file__).with_name("cases").glob("*.js"))
    for quoted, bare in re.findall(r'^  async (?:"(.+)"|(\w+))\(\) \{$', file.read_text(), re.M)
]
REFERENCE_VERSION = 161
# An older Chromium lacks these features, or crashes.
NEWER_CASES = {
    "Tool is an interface that cannot be constructed",
    "waitForToolsUntil takes any value",
    "output schemas",
    "input may be undefined before options",
    "a schema that registers its tool's name",
}
# On the native engine, these groups run different code under an embedder.
EMBEDDED = {"register", "form-calls", "form-changes"}
FRAME = '<!doctype html><body><script type="module" src="/tests/polyfill/frame.js"></script>'
EAGER = """<!doctype html><body><script>
    document.modelContext
      .registerTool({name: "eager", description: "d", execute() {}},
                    {exposedTo: [location.ancestorOrigins[0]]})
      .then(() => import("/tests/polyfill/frame.js"));
</script>"""
# A timeout fails the test, and is not an outcome to compare.
RUN = """async ([path, member, key, argument]) => {
    const exported = (await import(`/tests/polyfill/${path}.js`))[member];
    const timeout = new Promise((_, reject) => setTimeout(reject, 20_000, new Error("Timed out")));
    const result = key ? exported[key]() : exported(argument);
    return JSON.stringify(await Promise.race([result, timeout]));
}"""


@pytest.fixture(scope="module", autouse=True)
def _add_routes(sources):
    sources.route("/blank", Reply("<!doctype html><body>"))
    sources.route("/frame", Reply(FRAME))
    sources.route("/form", Reply('<form toolname="form" tooldescription="d"></form>'))
    sources.route("/eager", Reply(EAGER))
    sources.route("/unkeyed", Reply(FRAME, headers={"Origin-Agent-Cluster": "?0"}))


@pytest.fixture(scope="module")
def is_reference_browser(launch):
    return int(launch("native").version.partition(".")[0]) >= REFERENCE_VERSION


@pytest.fixture(autouse=True)
def _skip_newer_features(request, is_reference_browser):
    parameters = getattr(request.node, "callspec", None)
    if not is_reference_browser and parameters and parameters.params.get("name") in NEWER_CASES:
        pytest.skip(f"The case needs the WebMCP of Chromium {REFERENCE_VERSION}")


@pytest.fixture
def compare(tab, sources, is_reference_browser):
    """Runs `script` on each implementation, asserts that they agree, and returns the outcome."""

    def compare(script, argument=None, url=None, flags=()):
        def run(engine, injected):
            page = tab(engine, *flags, injected=injected)
            page.goto(url or sources.get_url("/blank"))
            try:
                return page.evaluate(script, argument)
            except Error as error:
                error.add_note(f"engine={engine} injected={injected}")
                raise

        chromium = run("native", injected=False)
        assert chromium is not None
        assert run("native", injected=True) == chromium
        if is_reference_browser:
            assert run("polyfill", injected=True) == chromium
        return chromium

    return compare


@pytest.mark.parametrize(("group", "name"), CASES)
def test_a_case_matches_chromium(compare, group, name):
    compare(RUN, [f"cases/{group}", "default", name])


@pytest.mark.parametrize(("group", "name"), [case for case in CASES if case[0] in EMBEDDED])
def test_a_case_matches_chromium_under_an_embedder(tab, sources, group, name):
    outcomes = []
    for prepare in [
        "1",
        "import('/tests/polyfill/embedder.js').then((module) => void module.embed())",
    ]:
        page = tab("native")
        page.goto(sources.get_url("/blank"))
        page.evaluate(prepare)
        outcomes.append(page.evaluate(RUN, [f"cases/{group}", "default", name]))
    assert outcomes[1] == outcomes[0]


@pytest.mark.parametrize("name", [name for group, name in CASES if group == "frames"])
def test_a_frame_case_matches_chromium_with_a_process_for_each_site(compare, name):
    compare(RUN, ["cases/frames", "default", name], flags=["--site-per-process"])


def test_every_case_is_collected(tab, sources):
    page = tab("polyfill")
    page.goto(sources.get_url("/blank"))
    exported = [
        (group, name)
        for group in dict(CASES)
        for name in page.evaluate(
            f"import('/tests/polyfill/cases/{group}.js').then((file) => Object.keys(file.default))"
        )
    ]
    assert exported == CASES


@pytest.mark.parametrize("seed", range(20))
def test_random_steps_match_chromium(compare, seed):
    rng = random.Random(seed)
    steps = [
        {
            "action": rng.choice(["register", "register", "abort", "list", "execute"]),
            "where": int(rng.random() < 0.25),
            "name": rng.choice(["a", "b", "c", "no good"]),
            "pick": rng.randrange(1000),
            "wait": rng.random() < 0.25,
        }
        for _ in range(60)
    ]
    compare(RUN, ["random-steps", "runSteps", None, steps])


@pytest.mark.parametrize(
    "url", ["http://plain.test:{port}/blank", "data:text/html,", "about:blank"]
)
def test_an_insecure_context_has_no_api(compare, sources, url):
    script = "['modelContext' in document, 'ModelContext' in window]"
    compare("1", url="data:text/html,")  # A blank page inherits from the one before it.
    assert compare(script, url=url.format(port=sources.server_port)) == [False, False]


def test_a_file_page_works(compare, tmp_path):
    file = tmp_path / "page.html"
    file.write_text("<!doctype html>")
    script = """async () => {
        const context = document.modelContext;
        await context.registerTool({name: "a", description: "d", execute: () => "ran"});
        const [tool] = await context.getTools();
        return [tool.origin, await context.executeTool(tool)];
    }"""
    assert compare(script, url=file.as_uri()) == ["file://", "ran"]

from pathlib import Path

import pytest

from support.site import Site
from webmcp_fixtures.server import Reply, read_file_reply

ROOT = Path(__file__).parents[2]
STANDALONE = ROOT / "harness/webmcp_harness/bundles/webmcp-polyfill.js"


class SourceSite(Site):
    """Also serves the checkout's JavaScript, so that a page can import it without a bundler."""

    def _handle_request(self, request):
        if request.path.startswith(("/polyfill/", "/tests/")):
            reply = read_file_reply(ROOT, request.path)
            return Reply(reply.body, reply.content_type, reply.status, CACHED_FOR_ANY_ORIGIN)
        return super()._handle_request(request)


CACHED_FOR_ANY_ORIGIN = {"Cache-Control": "max-age=3600", "Access-Control-Allow-Origin": "*"}


@pytest.fixture(scope="package")
def sources():
    with SourceSite() as site:
        yield site


@pytest.fixture(scope="session")
def standalone():
    return STANDALONE


@pytest.fixture(scope="package")
def tab(launch):
    """`tab(engine, *flags, injected=False)` returns a page that tests share and navigate again."""
    pages = {}

    def tab(engine, *flags, injected=False):
        key = (engine, flags, injected)
        if key not in pages:
            pages[key] = launch(engine, *flags).new_page()
            if injected:
                pages[key].context.add_init_script(path=STANDALONE)
        return pages[key]

    yield tab
    for page in pages.values():
        page.close()


@pytest.fixture
def embed(tab, sources, engine):
    """`embed(script, html)` runs an async function body in a page with embedder.js in its scope."""

    def embed(script, html="", before=""):
        page = tab(engine)
        page.goto(sources.add_page(html=html, path="/embedder"))
        return page.evaluate(f"""async () => {{
            {before};
            const {{ embed }} = await import("/tests/polyfill/embedder.js");
            const {{ agent, call, events, holds, isWorking, tools, waitForIdle, waitUntil }} =
                embed();
            const context = document.modelContext;
            {script}
        }}""")

    return embed

import functools
import signal
import socket
from contextlib import ExitStack

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from support.site import Site
from webmcp_fixtures import app
from webmcp_fixtures.server import Server
from webmcp_harness._browser.discovery import find_browser
from webmcp_harness.sync_api import Observer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A loopback server under a name that is not loopback: an insecure context with no network.
HOST_RULES = "--host-resolver-rules=MAP *.test 127.0.0.1"


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and would pass that on to the commands under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--with-libraries", action="store_true", help="also the tests that need Node")


def pytest_ignore_collect(collection_path, config):
    if collection_path.name == "libraries" and not config.getoption("--with-libraries"):
        return True
    return None


@pytest.fixture(scope="session")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def launch(driver):
    """`launch(engine, *flags)` returns a browser that all tests with those arguments share."""
    executable = find_browser(driver.chromium.executable_path)

    @functools.cache
    def launch(engine="polyfill", *flags):
        native = ["--enable-features=WebMCP"] if engine == "native" else []
        return driver.chromium.launch(
            executable_path=executable, args=[HOST_RULES, *native, *flags]
        )

    return launch


@pytest.fixture(params=["polyfill", "native"])
def engine(request):
    return request.param


@pytest.fixture
def attach(launch):
    """`attach(engine, *flags, **options)` returns an observer on a new page."""
    with ExitStack() as stack:

        def attach(engine="polyfill", *flags, **options):
            context = stack.enter_context(launch(engine, *flags).new_context())
            return Observer.attach(context.new_page(), engine=engine, **options)

        yield attach


@pytest.fixture
def observer(attach, engine):
    """A test that takes this runs on both engines."""
    return attach(engine)


@pytest.fixture(scope="session")
def server():
    with Server(app) as server:
        yield server


@pytest.fixture
def native_page(launch, server):
    """A page on Chromium's own WebMCP, with no harness. An uncaught error fails the test."""
    errors = []
    with launch("native").new_context(base_url=server.get_url()) as context:
        context.on("weberror", lambda event: errors.append(event.error))
        yield context.new_page()
    assert errors == []


@pytest.fixture
def expect_tools(native_page):
    """`expect_tools(names)` waits until the page has just those tools."""

    def expect_tools(names):
        # Playwright does not await a predicate, so each poll reads the previous one's result.
        native_page.wait_for_function(
            """(expected) => {
              document.modelContext.getTools().then((tools) => {
                window.listed = tools.map((tool) => tool.name).join();
              });
              return window.listed === expected;
            }""",
            arg=",".join(sorted(names)),
            polling=20,
        )

    return expect_tools


@pytest.fixture
def dead_url():
    """A reserved loopback port that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


@pytest.fixture
def site():
    with Site() as site:
        yield site

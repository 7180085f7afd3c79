"""Each test runs pytest on a project of its own, as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from webmcp_harness.lab import Trace

ASYNCIO_PLUGIN = Path(sys.prefix, "asyncio-plugin")


@pytest.fixture
def run_pytest(tmp_path, site):
    def run_pytest(source, *arguments, **env):
        (tmp_path / "test_site.py").write_text(dedent(source))
        return subprocess.run(
            [sys.executable, "-m", "pytest", f"--base-url={site.get_url()}", *arguments],
            cwd=tmp_path,
            env={**os.environ, **env},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        ).stdout

    return run_pytest


def test_fixture_needs_no_conftest_and_a_failure_saves_its_trace(run_pytest, site, tmp_path):
    site.add_page("tool('log_in')")
    output = run_pytest(
        """
        import pytest
        from webmcp_harness.sync_api import expect

        def test_passes(webmcp, page):
            assert webmcp.page is page
            assert [tool.name for tool in webmcp.goto("/").tools] == ["log_in"]

        def test_page_alone_is_untouched(page):
            page.goto("/")
            assert page.evaluate("document.modelContext") is None

        def test_fails(webmcp):
            webmcp.goto("/?token=secret")
            webmcp.call("log_in", {"password": "secret"})
            webmcp.page.close()
            assert False

        @pytest.fixture
        def broken(webmcp):
            webmcp.goto("/")
            expect(webmcp).to_have_tools("absent", timeout=300)

        def test_fails_in_a_fixture(broken):
            pass
        """,
        "--junitxml=junit.xml",
    )
    assert "1 failed, 2 passed" in output
    assert "- absent is missing" in output
    assert "run_sync" not in output
    directories = sorted((tmp_path / "test-results").iterdir())
    assert [directory.name for directory in directories] == [
        "test-site-py-test-fails-chromium",
        "test-site-py-test-fails-in-a-fixture-chromium",
    ]
    trace, timeline = directories[0] / "webmcp-trace.jsonl", directories[0] / "webmcp-timeline.html"
    assert any(getattr(event, "name", "") == "log_in" for event in Trace.load(trace).events)
    assert "secret" not in trace.read_text() + timeline.read_text()
    assert str(timeline) in output
    assert str(timeline) in (tmp_path / "junit.xml").read_text()


def test_context_fixture_observes_popups_and_saves_each_trace(run_pytest, site, tmp_path):
    site.add_page(html="<script>tool('pay')</script>", path="/popup")
    site.add_page("tool('open_checkout', () => { open('/popup') })")
    output = run_pytest(
        """
        from webmcp_harness.sync_api import expect

        def test_popup(webmcp, webmcp_context):
            webmcp.goto("/")
            [popup] = webmcp.call("open_checkout").opened_pages
            expect(webmcp_context.get_observer(popup)).to_have_exact_tools("absent")
        """
    )
    assert "+ pay is unexpected" in output
    traces = {path.name for path in tmp_path.glob("test-results/*/*.jsonl")}
    assert traces == {"webmcp-trace.jsonl", "webmcp-trace-2.jsonl"}


def test_options_come_from_a_conftest_a_marker_and_the_command_line(run_pytest, site, tmp_path):
    site.add_page("tool(confirm('?') ? 'accepted' : 'dismissed'); tool(navigator.userAgent)")
    conftest = """
        import pytest

        @pytest.fixture(scope="session")
        def webmcp_options():
            return {"dialogs": "accept"}

        @pytest.fixture(scope="session")
        def browser_type_launch_args(browser_type_launch_args):
            return {**browser_type_launch_args, "args": ["--user-agent=ours"]}
        """
    (tmp_path / "conftest.py").write_text(dedent(conftest))
    output = run_pytest(
        """
        import pytest

        def test_conftest(webmcp):
            assert [tool.name for tool in webmcp.goto("/").tools] == ["accepted", "ours"]

        @pytest.mark.webmcp(dialogs="dismiss")
        def test_marker(webmcp):
            assert [tool.name for tool in webmcp.goto("/").tools] == ["dismissed", "ours"]
            assert "native" in [getattr(event, "name", "") for event in webmcp.trace.events]
        """,
        "--webmcp-engine=native",
        "--strict-markers",
        "--browser=chromium",
        "--browser=firefox",
    )
    assert "2 passed, 2 skipped" in output


def test_xdist_workers_update_one_baseline(run_pytest, site, tmp_path):
    for name in "abcd":
        site.add_page(f"tool('{name}')", path=f"/{name}")
    source = """
        import pytest
        from webmcp_harness.sync_api import expect

        @pytest.mark.parametrize("name", "abcd")
        def test_page(webmcp, name):
            webmcp.goto(name)
            expect(webmcp).to_match_baseline("tools.json")
        """
    assert "4 passed" in run_pytest(source, "-n2", "--webmcp-update")
    assert list(json.loads((tmp_path / "tools.json").read_text())["pages"]) == [
        f"/{name}" for name in "abcd"
    ]
    site.add_page("tool('other')", path="/a")
    assert "1 failed, 3 passed" in run_pytest(source)


def test_fixture_is_async_with_playwrights_asyncio_plugin(run_pytest, site, tmp_path):
    assert ASYNCIO_PLUGIN.exists(), "scripts/setup installs it"
    site.add_page("tool('a')")
    output = run_pytest(
        """
        import pytest
        from webmcp_harness.async_api import expect

        @pytest.mark.asyncio(loop_scope="session")
        @pytest.mark.parametrize("name", "ab")
        async def test_page(webmcp, name):
            await webmcp.goto("/")
            await expect(webmcp).to_have_exact_tools([name])
        """,
        *("-p", "no:playwright"),
        PYTHONPATH=str(ASYNCIO_PLUGIN),
    )
    assert "1 failed, 1 passed" in output
    assert len(list(tmp_path.glob("test-results/*-b/webmcp-*"))) == 2


def test_unrelated_run_does_not_import_slow_modules(run_pytest):
    source = """
        import sys

        def test_unrelated():
            assert "webmcp_harness._pytest_plugin.sync_fixtures" in sys.modules
            assert not {"pydantic", "msgspec", "typer", "webmcp_harness._page"} & set(sys.modules)
        """
    # Other installed plugins import some of these modules.
    plugins = "-p", "playwright", "-p", "webmcp"
    assert "1 passed" in run_pytest(source, "--disable-plugin-autoload", *plugins)


def test_without_pytest_playwright_only_the_fixture_fails(tmp_path):
    source = "import sys\ndef test_a(): assert 'playwright' not in sys.modules\n"
    (tmp_path / "test_site.py").write_text(f"{source}def test_b(webmcp): pass\n")
    command = sys.executable, "-m", "pytest", "-p", "no:playwright"
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 passed, 1 error" in output
    assert "pip install 'webmcp-harness[pytest]'" in output

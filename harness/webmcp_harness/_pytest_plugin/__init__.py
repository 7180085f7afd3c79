"""The pytest plugin. Every pytest run loads it, so it imports the harness only for a test.

`lazy import` does not help, because pytest reads every name in a plugin's module.
"""

import os
from collections.abc import Generator
from typing import Any

import pytest

from .artifacts import OBSERVERS_KEY, save_artifacts

_FIXTURE_MODULES_BY_PLUGIN = {
    "pytest_playwright.pytest_playwright": f"{__name__}.sync_fixtures",
    "pytest_playwright_asyncio.pytest_playwright": f"{__name__}.async_fixtures",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("webmcp", "WebMCP")
    group.addoption(
        "--webmcp-update", action="store_true", help="Write baselines instead of comparing."
    )
    group.addoption(
        "--webmcp-engine",
        choices=["polyfill", "native"],
        default="polyfill",
        help="What provides document.modelContext.",
    )


def pytest_plugin_registered(plugin: object, manager: pytest.PytestPluginManager) -> None:
    """Register the fixtures after Playwright's and before a conftest's, in any load order."""
    if fixtures := _FIXTURE_MODULES_BY_PLUGIN.get(getattr(plugin, "__name__", "")):
        manager.import_plugin(f"{__name__}.browser_fixtures")
        manager.import_plugin(fixtures)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "webmcp(**options): options for Observer.attach()")
    if not any(map(config.pluginmanager.has_plugin, _FIXTURE_MODULES_BY_PLUGIN.values())):
        config.pluginmanager.import_plugin(f"{__name__}.missing_playwright")
    if config.getoption("--webmcp-update"):
        patch = pytest.MonkeyPatch()
        patch.setitem(os.environ, "WEBMCP_UPDATE", "1")
        config.add_cleanup(patch.undo)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    if OBSERVERS_KEY in item.stash and (report.failed or report.when == "teardown"):
        if report.failed:
            save_artifacts(item, report)
        del item.stash[OBSERVERS_KEY]
    return report

"""Fixtures that explain what to install, for a run without a Playwright plugin."""

import pytest


@pytest.fixture
def webmcp() -> None:
    """Needs pytest-playwright or pytest-playwright-asyncio."""
    pytest.fail(
        "The webmcp fixture needs pytest-playwright: pip install 'webmcp-harness[pytest]'.",
        pytrace=False,
    )


@pytest.fixture
def webmcp_context(webmcp: None) -> None:
    """Needs pytest-playwright or pytest-playwright-asyncio."""

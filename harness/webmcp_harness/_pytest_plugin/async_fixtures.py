"""The fixtures for pytest-playwright-asyncio."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
import pytest_asyncio  # type: ignore[import-not-found]

from .artifacts import OBSERVERS_KEY

if TYPE_CHECKING:
    from ..async_api import ContextObserver, Observer


@pytest_asyncio.fixture(loop_scope="session")  # type: ignore[untyped-decorator]
async def _webmcp_context_observer(
    _webmcp_attach_options: Any, context: Any, request: pytest.FixtureRequest
) -> ContextObserver | None:
    """None unless the test uses `webmcp_context`, so that other tests' popups are untouched."""
    from ..async_api import ContextObserver

    if "webmcp_context" not in request.fixturenames:
        return None
    return await ContextObserver.attach(context, **_webmcp_attach_options)


@pytest.fixture
def webmcp_context(
    _webmcp_context_observer: ContextObserver | None,
    output_path: str,
    request: pytest.FixtureRequest,
) -> ContextObserver:
    """A ContextObserver on this test's `context`."""
    if not (context_observer := _webmcp_context_observer):
        pytest.fail("Request webmcp_context as an argument, not by getfixturevalue().")
    request.node.stash[OBSERVERS_KEY] = lambda: context_observer.observers, Path(output_path)
    return context_observer


@pytest_asyncio.fixture(loop_scope="session")  # type: ignore[untyped-decorator]
async def webmcp(
    _webmcp_attach_options: Any,
    _webmcp_context_observer: ContextObserver | None,
    page: Any,
    output_path: str,
    request: pytest.FixtureRequest,
) -> Observer:
    """An Observer on this test's `page`."""
    from ..async_api import Observer

    if _webmcp_context_observer:
        return await _webmcp_context_observer.get_observer(page)
    observer = await Observer.attach(page, **_webmcp_attach_options)
    request.node.stash[OBSERVERS_KEY] = lambda: [observer], Path(output_path)
    return observer

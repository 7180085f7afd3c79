from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .artifacts import OBSERVER_KEY

if TYPE_CHECKING:
    from ..sync_api import Observer


@pytest.fixture
def webmcp(
    _webmcp_attach_options: Any, page: Any, output_path: str, request: pytest.FixtureRequest
) -> Observer:
    """An Observer on this test's `page`."""
    from ..sync_api import Observer

    observer = Observer.attach(page, **_webmcp_attach_options)
    request.node.stash[OBSERVER_KEY] = observer, Path(output_path)
    return observer

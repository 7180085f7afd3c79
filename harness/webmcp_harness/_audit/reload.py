from .._models import Snapshot
from .._observer.core import ObserverCore


async def reload_page(core: ObserverCore, url: str) -> Snapshot:
    """Load `url` in a new document."""
    # Going to a URL that differs only in its fragment would keep the document.
    if "#" in url:
        await core.goto("about:blank", {"heuristic": "load"})
    return await core.goto(url, {})

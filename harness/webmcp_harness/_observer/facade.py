"""The part of `Observer` that is the same in the sync and the async API."""

from .._errors import UsageError
from .._trace.file import Trace
from .core import ObserverCore
from .subscriptions import Handler


class ObserverBase:
    def __init__(self, core: ObserverCore) -> None:
        self._core = core

    def __webmcp_core__(self) -> ObserverCore:
        return self._core

    def on(self, event: str, handler: Handler) -> None:
        """Call `handler` with the payload of each `event`, which is one of these:

        - a lifecycle event such as `toolprogress`, with a `CallEvent`
        - `toolchange`, with a `ToolChange`
        - `waiting`, with the list of the current wait's blockers
        - `event`, with each event of the trace
        - `disconnect`, with the `PageError` of a page that has crashed, closed or lost its browser
        """
        self._core.add_handler(event, handler)

    def off(self, event: str, handler: Handler) -> None:
        """Remove a `handler` that `on` added for `event`."""
        self._core.remove_handler(event, handler)

    @property
    def trace(self) -> Trace:
        """The page's events since attaching. Requires `record=True`."""
        events = self._core.get_recorded_events()
        if events is None:
            raise UsageError("Nothing was recorded: attach with record=True.")
        return Trace(events)


def get_core(observer: ObserverBase) -> ObserverCore:
    """Return the implementation of `observer`, for use inside this package."""
    return observer.__webmcp_core__()


def validate_page(page: object) -> None:
    if hasattr(page, "pages"):
        raise UsageError(
            "Observer.attach() takes a Page. For a BrowserContext, use ContextObserver.attach()."
        )
    if not hasattr(page, "main_frame"):
        raise UsageError(f"Observer.attach() takes a Page, not {type(page).__name__}.")

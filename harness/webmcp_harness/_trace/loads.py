"""Facts about the documents, frames and scripts that the browser loads."""

from collections import defaultdict

from . import events as ev

_MAX_RECORDED_LOADS = 100


class LoadHistory:
    """The loads of frames and code since the current main document opened."""

    def __init__(self) -> None:
        self.barred_urls: set[str] = set()
        """The URLs of frames that cannot have tools."""
        self.hidden_urls: set[str] = set()
        self.shared_worker_urls: set[str] = set()
        self.declared_request_ids: set[int] = set()
        """Open requests for code that a stability declaration covers."""
        self._load_times: defaultdict[str, list[float]] = defaultdict(list)
        self._tool_names: set[str] = set()

    def get_load_times(self, url: str) -> list[float]:
        """When code was requested from the path of `url`, since the last action or new tool."""
        return self._load_times.get(_remove_query(url), [])

    def feed(self, event: ev.Event) -> None:
        match event:
            case ev.FrameBarred():
                self.barred_urls.add(event.url)
            case ev.FrameHidden():
                self.hidden_urls.add(event.url)
            case ev.SharedWorkerStarted():
                self.shared_worker_urls.add(event.url)
            case ev.RequestStarted() if event.brings_code:
                times = self._load_times[_remove_query(event.url)]
                if len(times) < _MAX_RECORDED_LOADS:
                    times.append(event.t)
            case ev.RequestEnded():
                self.declared_request_ids.discard(event.id)
            case ev.ToolAdded() if event.name not in self._tool_names:
                self._tool_names.add(event.name)
                self._load_times.clear()
            case ev.CallMade() | ev.Input():
                self._load_times.clear()

    def is_shared_worker(self, url: str) -> bool:
        return _remove_query(url) in self.shared_worker_urls


def _remove_query(url: str) -> str:
    return url.partition("?")[0]

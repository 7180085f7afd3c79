"""Playwright's `networkidle`."""

from dataclasses import dataclass, field
from math import inf

from .._trace import events as ev
from .base import Decision, Heuristic
from .conditions import when_all
from .trackers import STREAM_KINDS, Traffic


@dataclass
class _Frame:
    opened_at: float
    traffic: Traffic = field(
        default_factory=lambda: Traffic(lambda request: request.kind not in STREAM_KINDS)
    )

    @property
    def calm_since(self) -> float:
        return max(self.opened_at, self.traffic.calm_since)


@dataclass
class NetworkIdle(Heuristic):
    """Ready when every frame has had no open request for `window` ms.

    As in Playwright, this fires once per document.
    """

    window: float = 500

    def __post_init__(self) -> None:
        self._frames: dict[str | None, _Frame] = {}
        """By frame URL, the only frame identity that a request has. None is the main frame."""
        self._frame_by_request: dict[int, _Frame] = {}
        self._key_by_document: dict[int, str] = {}
        self._fired = False

    def on(self, event: ev.Event) -> None:
        match event:
            case ev.RequestStarted():
                key = event.frame_url
                if key is not None:
                    key = (event.url if event.kind == "document" else key).partition("#")[0]
                if frame := self._get_tracked_frame(key, event.t):
                    self._frame_by_request[event.id] = frame
                    frame.traffic.on(event)
            case ev.RequestEnded() if event.id in self._frame_by_request:
                self._frame_by_request.pop(event.id).traffic.on(event)
            case ev.DocumentOpened(parent=0):
                main = self._frames.get(None) or _Frame(event.t)
                main.opened_at = event.t
                self._frames, self._key_by_document, self._fired = {None: main}, {}, False
            case ev.DocumentOpened():
                self._fired |= self._get_idle_time() <= event.t
                key = self._key_by_document[event.doc] = event.url.partition("#")[0]
                self._frames.setdefault(key, _Frame(event.t)).opened_at = event.t
            case ev.DocumentClosed() if event.doc in self._key_by_document:
                self._frames.pop(self._key_by_document.pop(event.doc), None)

    def decide(self, now: float) -> Decision:
        idle_at = inf if self.page.navigating else now if self._fired else self._get_idle_time()
        return when_all(now, {f"{self.window:g} ms without a request": idle_at})

    def _get_tracked_frame(self, key: str | None, now: float) -> _Frame | None:
        """Return the frame for `key`, or None for a child frame that has already become idle."""
        self._fired = self._fired or self._get_idle_time() <= now
        frame = self._frames.setdefault(key, _Frame(now))
        return frame if key is None or now < frame.calm_since + self.window else None

    def _get_idle_time(self) -> float:
        return max((frame.calm_since for frame in self._frames.values()), default=inf) + self.window

"""Collects the effects of each call, which may continue after the call has ended."""

from weakref import WeakValueDictionary

from .._models import Effect
from .._page.connection import PageConnection
from .._trace import events as ev

_MAX_EFFECTS = 1000
_RESPONSE_TIMEOUT_MS = 200
"""For the status of a request that the page does not await. Both are stated in docs/limits.md."""


class EffectLog:
    def __init__(self) -> None:
        self._events: dict[int, ev.CallEffect] = {}
        self._responses: dict[int, ev.CallResponse] = {}

    @property
    def has_open_requests(self) -> bool:
        events = self._events.items()
        return any(event.kind == "request" and key not in self._responses for key, event in events)

    def record(self, event: ev.CallEffect | ev.CallResponse) -> None:
        if not 0 <= event.id < _MAX_EFFECTS:
            return
        if isinstance(event, ev.CallEffect):
            self._events[event.id] = event
        else:
            self._responses[event.id] = event

    async def wait_for_responses(self, connection: PageConnection, deadline: float) -> None:
        deadline = min(deadline, connection.now() + _RESPONSE_TIMEOUT_MS)
        await connection.wait_until(lambda: not self.has_open_requests, deadline)

    def get_effects(self) -> list[Effect]:
        return [
            _create_effect(event, self._responses.get(key)) for key, event in self._events.items()
        ]


class EffectRouter:
    """Passes each event to the log of its call, for as long as anything refers to that log."""

    def __init__(self) -> None:
        self._logs: WeakValueDictionary[str, EffectLog] = WeakValueDictionary()
        self.last_log: EffectLog | None = None
        """The log of the latest call. A caller that keeps it also receives the later effects."""
        self.allowed_sockets: list[str] | None = None
        """JavaScript patterns of URLs. Unless None, new calls cannot send to any other socket."""

    def add_log(self, call_id: str, log: EffectLog) -> None:
        self._logs[call_id] = self.last_log = log

    def feed(self, event: ev.CallEffect | ev.CallResponse) -> None:
        if log := self._logs.get(event.call_id):
            log.record(event)


def describe_effect(effect: Effect, *, keep_values: bool = True) -> str:
    """Return one line, such as `POST https://shop.example/cart -> 500`."""
    label = "" if effect.kind in ("request", "storage") else effect.kind
    detail = effect.detail if keep_values else None
    outcome = "blocked" if effect.blocked else "failed" if effect.failed else effect.status
    suffix = f"-> {outcome}" if outcome else ""
    return " ".join(filter(None, (label, effect.method, effect.url, detail, suffix)))


def _create_effect(event: ev.CallEffect, response: ev.CallResponse | None) -> Effect:
    return Effect(
        kind=event.kind,
        method=event.method or None,
        url=event.url or None,
        status=response.status if response else None,
        failed=response is not None and response.status is None,
        blocked=event.blocked,
        detail=event.detail or None,
        after_end=event.after_end,
    )

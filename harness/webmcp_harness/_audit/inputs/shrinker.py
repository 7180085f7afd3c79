"""Reduces an input that fails to a smaller one that fails in the same way."""

from collections.abc import Awaitable, Callable
from time import monotonic

from .generator import Arguments, InputGenerator, serialize_input

_TIMEOUT_SECONDS = 5


class Shrinker:
    def __init__(
        self,
        generator: InputGenerator,
        is_failing: Callable[[Arguments], Awaitable[bool]],
        known_verdicts: list[tuple[Arguments, bool]],
    ) -> None:
        """`known_verdicts` has the inputs that have been tried, at least one of which failed."""
        self._generator, self._is_failing = generator, is_failing
        self._verdicts = {
            serialize_input(arguments): verdict for arguments, verdict in known_verdicts
        }
        failing = (arguments for arguments, verdict in known_verdicts if verdict)
        self._smallest = min(failing, key=_get_size)
        self._deadline = monotonic() + _TIMEOUT_SECONDS

    async def shrink(self) -> Arguments:
        # The search repeats the generated inputs, whose verdicts are known, and then shrinks.
        await self._generator.search(self._try_input)
        for name in self._smallest:
            await self._bisect_parameter(name)
        return self._smallest

    async def _try_input(self, arguments: Arguments) -> bool | None:
        """Return None once the time is up."""
        key = serialize_input(arguments)
        if key not in self._verdicts:
            if monotonic() > self._deadline:
                return None
            self._verdicts[key] = await self._is_failing(arguments)
        if self._verdicts[key]:
            self._smallest = min(self._smallest, arguments, key=_get_size)
        return self._verdicts[key]

    async def _bisect_parameter(self, name: str) -> None:
        """Hypothesis cannot shrink a boundary value, which it did not generate."""
        original = self._smallest
        value = original[name]
        if type(value) not in (str, int):
            return
        passing, failing = 0, len(value) if isinstance(value, str) else value
        while abs(failing - passing) > 1:
            middle = (passing + failing) // 2
            candidate = original | {name: value[:middle] if isinstance(value, str) else middle}
            if self._generator.is_valid(candidate) and await self._try_input(candidate):
                failing = middle
            else:
                passing = middle


def _get_size(arguments: Arguments) -> tuple[int, str]:
    text = serialize_input(arguments)
    return len(text), text

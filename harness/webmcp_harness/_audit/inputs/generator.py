"""Runs Hypothesis on behalf of a coroutine."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity

from ..._schemas.check import check_value
from ..._schemas.structure import Schema, iter_subschemas
from .boundaries import iter_boundary_inputs
from .strategies import create_strategy

type Arguments = dict[str, Any]

_STEP_TIMEOUT_SECONDS = 10
"""How long Hypothesis may take to produce one valid input."""


class _InputFailedError(Exception):
    pass


class _SearchStopped(BaseException):
    """Hypothesis treats an `Exception` as a failure of the test, and would go on."""


class InputGenerator:
    """Produces the same inputs for the same `schema`, `seed` and `count`."""

    def __init__(self, schema: Schema, seed: int, count: int, *, is_async: bool = True) -> None:
        """Unless `is_async`, the coroutines block, as the sync driver requires."""
        self._is_async = is_async
        self._schema, self._seed, self._count = schema, seed, count
        self._schema_text = json.dumps(schema)

    async def generate_inputs(self) -> list[Arguments]:
        """Return up to `count` valid inputs: the simplest, boundaries, then random ones."""
        subschemas = iter_subschemas(self._schema)
        if not any(item.get("properties") for item in subschemas) and self.is_valid({}):
            return [{}]
        generated: list[Arguments] = []

        async def collect_input(arguments: Arguments) -> bool:
            generated.append(arguments)
            return False

        await self.search(collect_input)
        if not generated:
            return []
        boundaries = filter(self.is_valid, iter_boundary_inputs(self._schema, generated[0]))
        distinct = {serialize_input(value): value for value in (*boundaries, *generated)}
        return list(distinct.values())[: self._count]

    async def search(self, is_failing: Callable[[Arguments], Awaitable[bool | None]]) -> None:
        """Pass inputs to `is_failing`. After it returns True, they are smaller failing candidates.

        The search ends early if `is_failing` returns None. Hypothesis is synchronous and has
        thread-local state, so each search has a thread.
        """
        inputs: SimpleQueue[Arguments | None] = SimpleQueue()
        verdicts: SimpleQueue[bool | None] = SimpleQueue()
        Thread(target=self._run_hypothesis, args=(inputs, verdicts), daemon=True).start()
        try:
            with suppress(Empty):
                while (arguments := await self._take_input(inputs)) is not None:
                    if (verdict := await is_failing(arguments)) is None:
                        break
                    verdicts.put(verdict)
        finally:
            verdicts.put(None)

    async def _take_input(self, inputs: SimpleQueue[Arguments | None]) -> Arguments | None:
        # A blocked event loop would make the calls and loads of other pages time out.
        take_input = partial(inputs.get, timeout=_STEP_TIMEOUT_SECONDS)
        return await asyncio.to_thread(take_input) if self._is_async else take_input()

    def _run_hypothesis(
        self, inputs: SimpleQueue[Arguments | None], verdicts: SimpleQueue[bool | None]
    ) -> None:
        def test_input(arguments: Arguments) -> None:
            hypothesis.assume(self.is_valid(arguments))
            inputs.put(arguments)
            if (verdict := verdicts.get()) is None:
                raise _SearchStopped
            if verdict:
                raise _InputFailedError

        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=self._count,
            phases=[Phase.generate, Phase.shrink],
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
            report_multiple_bugs=False,
            database=None,
            deadline=None,
        )
        # A schema that cannot be translated or satisfied ends the search with no inputs.
        with suppress(Exception, _SearchStopped):
            test = hypothesis.given(create_strategy(self._schema))(test_input)
            hypothesis.seed(self._seed)(settings(test))()
        inputs.put(None)

    def is_valid(self, arguments: Arguments) -> bool:
        result = check_value(self._schema_text, arguments)
        return not (result.problems or result.unchecked)


def serialize_input(arguments: Arguments) -> str:
    return json.dumps(arguments, sort_keys=True)

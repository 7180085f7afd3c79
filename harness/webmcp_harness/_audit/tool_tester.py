"""Searches for the inputs on which one tool fails."""

from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from .._trace.events import TaskStarted
from .._utils.urls import get_origin
from .call_checks import CheckedCall, Fault, create_write_fault, find_faults, is_read_only
from .caller import ToolCaller, Trial, needs_reload
from .finding import Level
from .inputs import Arguments, InputGenerator, Shrinker
from .options import AuditConfig
from .write_blocker import Endpoint, WriteBlocker

_TOOL_TIMEOUT_SECONDS = 5
"""A slow tool gets fewer inputs."""
_MAX_FAULTS_PER_CODE = 3
_CANCEL_ATTEMPTS = 3
_MIN_SHRINK_TIMEOUT_MS = 500
_SHRINK_TIMEOUT_FACTOR = 5
_EXPERIMENT = (False, True, True, False)
"""Whether each period has a call. No periodic request fits this pattern after a first sighting."""


class Failure(NamedTuple):
    fault: Fault
    arguments: Arguments


class ToolTester:
    def __init__(
        self,
        caller: ToolCaller,
        blocker: WriteBlocker,
        generator: InputGenerator,
        config: AuditConfig,
        background_writes: set[Endpoint],
    ) -> None:
        """`background_writes` has those that the page makes with no call, and is added to."""
        self._caller, self._blocker, self._generator = caller, blocker, generator
        self._config, self._background_writes = config, background_writes
        self._trials: list[Trial] = []
        self._first_write_index = len(blocker.blocked_requests)
        self.failures: dict[tuple[str, str], Failure] = {}
        """The failures found so far, which are kept even if `test_inputs` raises."""

    @property
    def has_written(self) -> bool:
        return any(code == "write" for code, _ in self.failures)

    async def test_inputs(self, inputs: Sequence[Arguments]) -> None:
        try:
            with self._caller.record_events() as events:
                await self._call_with_inputs(inputs)
        finally:
            for trial in self._trials:
                self._record_failures(trial)
        # Nothing tells the page when a worker has acted on a message.
        if any(isinstance(event, TaskStarted) and event.kind == "reply" for event in events):
            await self._blocker.wait_for_writes(
                lambda endpoint: endpoint not in self._background_writes, self._first_write_index
            )
        await self._find_indirect_write()
        for failure in list(self.failures.values()):
            if failure.arguments is not inputs[0] and failure.fault.variant != "indirect":
                await self._shrink_failure(failure)
        self._check_empty_results()
        await self._test_cancellation()

    async def _call_with_inputs(self, inputs: Sequence[Arguments]) -> None:
        deadline = monotonic() + _TOOL_TIMEOUT_SECONDS
        for arguments in inputs:
            self._trials.append(await self._caller.call(arguments, self._config.call_timeout))
            if self._trials[-1].result.status == "timeout" or monotonic() > deadline:
                break
        await self._caller.settle()

    def _find_faults(self, trial: Trial) -> list[Fault]:
        effects = self._caller.get_effects(trial)
        return find_faults(CheckedCall(self._caller.tool, trial, effects, self._config))

    def _record_failures(self, trial: Trial) -> None:
        for fault in self._find_faults(trial):
            if sum(code == fault.code for code, _ in self.failures) < _MAX_FAULTS_PER_CODE:
                self.failures.setdefault(fault.key, Failure(fault, trial.arguments))

    async def _shrink_failure(self, failure: Failure) -> None:
        key, timeout = failure.fault.key, self._config.call_timeout
        if failure.fault.code == "hangs":
            # Each candidate that hangs costs its whole timeout.
            slowest = max(trial.duration_ms for trial in self._trials[:-1])
            timeout = min(timeout, max(slowest * _SHRINK_TIMEOUT_FACTOR, _MIN_SHRINK_TIMEOUT_MS))
        failures: list[Failure] = []

        def has_fault(trial: Trial) -> bool:
            faults = [fault for fault in self._find_faults(trial) if fault.key == key]
            failures.extend(Failure(fault, trial.arguments) for fault in faults)
            return bool(faults)

        async def is_failing(arguments: Arguments) -> bool:
            trial = await self._caller.call(arguments, timeout)
            if failure.fault.is_effect:
                await self._caller.settle()
            return has_fault(trial)

        verdicts = [(trial.arguments, has_fault(trial)) for trial in self._trials]
        if failures:
            smallest = await Shrinker(self._generator, is_failing, verdicts).shrink()
            self.failures[key] = next(item for item in failures if item.arguments == smallest)
        await self._caller.settle()

    def _check_empty_results(self) -> None:
        results = [trial.result for trial in self._trials]
        is_empty = all(result.status == "completed" and result.value is None for result in results)
        # A lookup may return null for each generated id.
        if is_empty and is_read_only(self._caller.tool) and not self._trials[0].arguments:
            summary = "It is read-only and returns nothing, so it is of no use. Return its data."
            fault = Fault("empty-result", "warning", summary)
            self.failures[fault.key] = Failure(fault, self._trials[0].arguments)

    async def _test_cancellation(self) -> None:
        finished = [trial for trial in self._trials if trial.result.status != "timeout"]
        trial = max(finished, key=lambda item: len(item.log.get_effects()), default=None)
        if not trial or not trial.log.get_effects():
            return
        # The cancellation can arrive before the tool has started, or after it has ended.
        for _ in range(_CANCEL_ATTEMPTS):
            attempt = await self._caller.call(
                trial.arguments, self._config.call_timeout, cancel=True
            )
            await self._caller.settle()
            if attempt.result.status == "cancelled" and attempt.result.started:
                self._record_failures(attempt)
                return

    async def _find_indirect_write(self) -> None:
        """Find by experiment a write that no task links to the call, such as a worker's.

        It must follow each of several calls, and be absent in the same period without a call.
        """
        suspects = self._get_writes_since(self._first_write_index) - self._background_writes
        if self.has_written:
            return
        suspicious = (trial for trial in self._trials if suspects & set(trial.concurrent_writes))
        arguments = next(suspicious, self._trials[0]).arguments
        for has_call in _EXPERIMENT:
            if not suspects:
                return
            write_index = len(self._blocker.blocked_requests)
            if has_call:
                trial = await self._caller.call(arguments, self._config.call_timeout)
                # The reload that follows would make the page repeat its own writes.
                if needs_reload(trial):
                    return
            await self._caller.settle()
            await self._blocker.wait_for_writes(suspects.__contains__, write_index)
            writes = self._get_writes_since(write_index)
            if not has_call:
                self._background_writes |= writes
            suspects = suspects & writes if has_call else suspects - writes
        if suspects:
            tool, endpoint = self._caller.tool, min(suspects)
            # Analytics scripts also react to what a tool does.
            level: Level = "error" if get_origin(endpoint.url) == tool.origin else "warning"
            fault = create_write_fault(tool, endpoint, level)._replace(variant="indirect")
            self.failures[fault.key] = Failure(fault, arguments)

    def _get_writes_since(self, index: int) -> set[Endpoint]:
        return set(self._blocker.blocked_requests[index:])

"""The rows that a benchmark reports, and the timing and statistics helpers behind them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median, quantiles
from time import perf_counter
from typing import NamedTuple

import psutil

MEMORY_GROWTH_TARGET = "grows by at most 10%"


class Measurement(NamedTuple):
    workload: str
    result: str
    target: str = ""


def compute_p95(samples: Sequence[float]) -> float:
    return quantiles(samples, n=20, method="inclusive")[-1]


def measure_duration_ms(function: Callable[[], object]) -> float:
    start_time = perf_counter()
    function()
    return (perf_counter() - start_time) * 1000


def measure_interleaved(
    count: int, *functions: Callable[[], object], batch_size: int = 1
) -> list[float]:
    """Return the median duration in ms of `count` calls of each function.

    The functions alternate in batches of `batch_size` calls, so that noise affects them equally.
    """
    samples: list[list[float]] = [[] for _ in functions]
    for _ in range(0, count, batch_size):
        for function, durations in zip(functions, samples, strict=True):
            durations += (measure_duration_ms(function) for _ in range(batch_size))
    return list(map(median, samples))


def compare_durations(
    workload: str, duration_ms: float, baseline_ms: float, max_ratio: float, baseline_name: str
) -> Measurement:
    result = (
        f"{duration_ms / baseline_ms:.2f} times: "
        f"{duration_ms:,.2f} ms against {baseline_ms:,.2f} ms"
    )
    return Measurement(workload, result, f"at most {max_ratio:g} times {baseline_name}")


def measure_memory_mb(process: psutil.Process) -> dict[str, float]:
    """Return the resident memory of the Python `process`, and of its descendants."""
    descendant_bytes = 0
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            descendant_bytes += child.memory_info().rss
    return {"Python": process.memory_info().rss / 1e6, "driver and browser": descendant_bytes / 1e6}

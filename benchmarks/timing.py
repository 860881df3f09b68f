"""The stopwatch that the benchmarks share."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The processor time of one call, and its result."""
    start = time.process_time()
    result = job(*arguments, **options)
    return time.process_time() - start, result


def seconds(job: Callable[..., Any], *arguments: Any, repeat: int = 1) -> float:
    """The least processor time of `repeat` calls."""
    return min(timed(job, *arguments)[0] for _ in range(repeat))


def wall_seconds(job: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    """The time on the clock of one call, for a job that waits for other processes or the disk."""
    start = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - start


def peak_bytes(job: Callable[..., Any], *arguments: Any) -> int:
    """The most that one call holds in Python's objects and NumPy's arrays."""
    tracemalloc.start()
    job(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak

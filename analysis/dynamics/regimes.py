"""Sort series into regimes."""

from typing import Any

from analysis.dynamics.results import Classification
from analysis.dynamics.series import as_array


def classify_series(series: Any, *, symbolic: bool | None = None, axis: int = -1) -> Any:
    """Whether a series is fixed, periodic or aperiodic."""
    values = as_array(series)
    tail = values[len(values) // 2 :]
    for period in range(1, min(len(tail) // 2, 64) + 1):
        if (tail[period:] == tail[:-period]).all():
            return Classification("periodic" if period > 1 else "fixed", "it repeats", period, 0)
    return Classification("aperiodic", "it does not repeat exactly", kind="undecided")

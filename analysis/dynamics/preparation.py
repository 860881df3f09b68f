"""Bring a series to the form that the tests expect: settled, standardised and free of spikes."""

from dataclasses import dataclass

import numpy as np

from analysis.dynamics.embedding import standardise
from analysis.dynamics.settling import approach_length

SPIKE = 8  # standard deviations


@dataclass(frozen=True)
class Prepared:
    """A series from sample `start` on. One deviation of `signal` is `unit` in the user's units."""

    columns: np.ndarray  # (samples, variables)
    signal: np.ndarray  # (samples,)
    start: int
    unit: float


def single_signal(values: np.ndarray) -> np.ndarray:
    """One series that repeats or rests only if all of (samples, variables) do."""
    if values.shape[1] == 1:
        return values[:, 0]
    return standardise(values) @ 0.7 ** np.sqrt(np.arange(values.shape[1]))


def prepare(values: np.ndarray, signal: np.ndarray) -> Prepared:
    """Drop the approach to the attractor and any constant variable, and standardise the rest."""
    start = approach_length(signal)
    settled = signal[start:]
    standard = standardise(settled)
    unit = float(np.ptp(settled) / max(np.ptp(standard), 1))
    if np.abs(standard).max() > SPIKE:
        low, high = np.quantile(standard, [0.01, 0.99])
        if high > low:
            clipped = np.clip(standard, 2 * low - high, 2 * high - low)
            standard, unit = standardise(clipped), unit * float(clipped.std())
    if values.shape[1] == 1:
        return Prepared(standard[:, None], standard, start, unit)
    columns = standardise(values[start:])
    varying = columns.any(axis=0)
    return Prepared(columns[:, varying] if varying.any() else columns, standard, start, unit)

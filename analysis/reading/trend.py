"""Take a straight line off a series, without tilting a cycle that rides on it."""

import numpy as np

ROUNDING = 1e-12  # relative to the series' largest value


def without_line(values: np.ndarray) -> np.ndarray:
    """The values less their mean and their steady drift.

    A plain least-squares line finds a slope even in an exact cycle, which would then no longer
    repeat. So the slope is fitted again, among samples at the same phase of the likeliest period.
    """
    rest = _level(values - values.mean(), period=1)
    rest = _level(rest, _likeliest_period(rest))
    # What a straight line leaves is rounding, whose patterns must not pass for dynamics.
    return rest if np.abs(rest).max() > ROUNDING * np.abs(values).max() else np.zeros(len(rest))


def _level(values: np.ndarray, period: int) -> np.ndarray:
    steps = np.arange(len(values))
    phase = steps % period
    within = steps - (np.bincount(phase, steps) / np.bincount(phase))[phase]
    return values - (steps - steps.mean()) * (within @ values) / (within @ within)


def _likeliest_period(values: np.ndarray) -> int:
    """The lag, up to a third of the length, with the least mean squared difference."""
    count = len(values)
    lags = np.arange(1, max(count // 3, 1) + 1)
    products = np.fft.irfft(np.abs(np.fft.rfft(values, 2 * count)) ** 2)[lags]
    squares = np.r_[0, np.cumsum(values**2)]
    differences = squares[count - lags] + squares[count] - squares[lags] - 2 * products
    return int(lags[np.argmin(differences / (count - lags))])

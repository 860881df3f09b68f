"""Delay embedding: the time scale of a series, and its states."""

import numpy as np

from analysis.dynamics.results import Embedding


def delay_vectors(series: np.ndarray, embedding: Embedding) -> np.ndarray:
    """The smoothed states, a row a step, oldest copy first: (states, dimension × variables)."""
    columns = smooth(series, embedding.smoothing).reshape(len(series) - embedding.smoothing + 1, -1)
    count = len(columns) - (embedding.dimension - 1) * embedding.delay
    starts = range(0, embedding.dimension * embedding.delay, embedding.delay)
    return np.hstack([columns[start : start + count] for start in starts])


def smooth(series: np.ndarray, width: int) -> np.ndarray:
    """The moving average over `width` samples, which is `width - 1` samples shorter."""
    if width == 1:
        return series
    return np.lib.stride_tricks.sliding_window_view(series, width, axis=0).mean(axis=-1)

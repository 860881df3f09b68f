"""How fast damage grows. Each replicate counts only until it saturates or heals."""

from typing import NamedTuple

import numpy as np

from analysis.estimates import Estimate, mean_estimate, ratio_estimate


class Growth(NamedTuple):
    """Rates in nats for each unit of time: of all replicates together, and of each."""

    rate: Estimate
    each: np.ndarray


def branching_rate(times: np.ndarray, counts: np.ndarray, ceiling: float) -> Growth:
    """The net number of new cases for each case and unit of time, from (replicates, times) counts.

    This is the maximum-likelihood growth rate of a birth-and-death process. Unlike a mean of
    logarithms it can use the replicates that die out, and unlike the slope of the mean count it
    is not dragged down by those that reach the `ceiling`.
    """
    gains, exposures = np.empty((2, len(counts)))
    for row, count in enumerate(counts):
        when = times
        if len(over := np.flatnonzero(count >= ceiling)):
            last = slice(over[0] - 1, over[0] + 1)
            crossing = np.interp(np.log1p(ceiling), np.log1p(count[last]), times[last])
            when = np.append(times[: over[0]], crossing)
            count = np.append(count[: over[0]], ceiling)
        gains[row], exposures[row] = count[-1] - count[0], np.trapezoid(count, when)
    return Growth(ratio_estimate(gains, exposures), gains / exposures)


def exponential_rate(
    times: np.ndarray, distances: np.ndarray, floor: float, ceiling: float
) -> Growth:
    """The mean of the replicates' exponents, each taken while its distance is within bounds."""
    inside = np.logical_and.accumulate((floor < distances) & (distances <= ceiling), axis=1)
    ends = np.maximum(inside.sum(axis=1) - 1, 1)
    reached = np.maximum(distances[np.arange(len(ends)), ends], floor)
    each = np.log(reached / distances[:, 0]) / times[ends]
    return Growth(mean_estimate(each), each)

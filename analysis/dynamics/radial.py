"""Forecast the next sample from a state, with one smooth model of the whole attractor.

The model is a linear part plus bumps 1 / (1 + r²) on centres spread over the states. It is the
mean of a Gaussian process with that kernel, restricted to the centres (Rasmussen and Williams
2006, §8.3.1). It averages far more noise than local fits do, and needs no neighbour search.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from des_socsim.compiled import entry

CANDIDATES_PER_CENTRE = 4
BLOCK = 256  # states evaluated at once, so that their bumps stay in the processor's cache
FOLDS = 4
MEMORY = 0.9  # the weight of each delayed copy in a distance, relative to the next newer one
STIFFNESS = 0.3


@dataclass(frozen=True)
class RadialModel:
    """A map from states (rows, coordinates) to the next sample (rows, variables)."""

    scale: np.ndarray  # (coordinates,): the weight of each in a distance
    centres: np.ndarray  # (centres, coordinates), scaled
    weights: np.ndarray  # (centres + coordinates + 1, variables): bumps, linear part, constant

    def linearise(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The forecasts, and their gradients: (rows, variables, coordinates)."""
        points = states * self.scale
        count, variables = len(self.centres), self.weights.shape[1]
        heights, linear = self.weights[:count], self.weights[count:-1]
        padded = np.column_stack([self.centres, np.ones(count)])
        moments = (heights[:, :, None] * padded[:, None, :]).reshape(count, -1)
        forecasts = points @ linear + self.weights[-1]
        sums = np.empty((len(points), moments.shape[1]))
        left, right = _distance_factors(points, self.centres)
        room = np.empty((BLOCK, count))
        for start in range(0, len(points), BLOCK):
            rows = slice(start, start + BLOCK)
            bumps = np.matmul(left[rows], right, out=room[: len(left[rows])])
            forecasts[rows] += np.reciprocal(bumps, out=bumps) @ heights
            np.matmul(np.square(bumps, out=bumps), moments, out=sums[rows])
        sums = sums.reshape(len(points), variables, -1)
        slopes = 2 * (sums[:, :, :-1] - sums[:, :, -1:] * points[:, None, :]) + linear.T
        return forecasts, slopes * self.scale


def fit_model(states: np.ndarray, targets: np.ndarray, centres: int, noise: float) -> RadialModel:
    """The model with so many `centres`, for targets that hold about this much `noise`."""
    scale, chosen, prior = _layout(states, targets.shape[1], centres, noise)
    points = states * scale
    left, right = _distance_factors(points, chosen)
    gram = np.zeros((len(prior) + targets.shape[1],) * 2)
    for start in range(0, len(points), 2 * BLOCK):
        rows = slice(start, start + 2 * BLOCK)
        terms = _terms(left[rows], right, targets[rows])
        gram += terms @ terms.T
    size = len(prior)
    return RadialModel(
        scale, chosen, np.linalg.solve(gram[:size, :size] + prior, gram[:size, size:])
    )


def left_out_errors(
    states: np.ndarray, targets: np.ndarray, centres: int, noise: float
) -> np.ndarray:
    """Each row's forecast error, from a model fitted without that row's quarter of the rows.

    The number of rows is a multiple of `FOLDS`. With no centres the model is linear.
    """
    scale, chosen, prior = _layout(states, targets.shape[1], centres, noise)
    terms = _terms(*_distance_factors(states * scale, chosen), targets)
    folds = terms.reshape(len(terms), FOLDS, -1).transpose(1, 0, 2)
    grams = folds @ folds.transpose(0, 2, 1)
    others = grams.sum(axis=0) - grams
    size = len(prior)
    weights = np.linalg.solve(others[:, :size, :size] + prior, others[:, :size, size:])
    forecasts = folds[:, :size].transpose(0, 2, 1) @ weights
    return targets - forecasts.reshape(targets.shape)


@lru_cache(maxsize=64)
def spread_rows(rows: int, count: int) -> np.ndarray:
    """At most `count` of the rows, in order: evenly spread, but in step with no cycle."""
    if rows <= count:
        return np.arange(rows)
    places = np.arange(count)
    edges = np.arange(count + 1) * rows // count
    return edges[:-1] + (places * places * 0.6180339887 % 1 * np.diff(edges)).astype(np.int64)


def _layout(
    states: np.ndarray, variables: int, centres: int, noise: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coordinates' weights, the centres, and the penalty on the model's weights."""
    coordinates = states.shape[1]
    scale = MEMORY ** (np.arange(coordinates - 1, -1, -1) // variables)
    scale /= np.sqrt(scale @ scale)
    candidates = states[spread_rows(len(states), CANDIDATES_PER_CENTRE * centres + 1)] * scale
    chosen = candidates[_farthest_first(np.ascontiguousarray(candidates.T), centres)]
    prior = np.eye(centres + coordinates + 1) * (1e-12 * len(states))
    prior[:centres, :centres] += (
        STIFFNESS * noise**2 / np.matmul(*_distance_factors(chosen, chosen))
    )
    return scale, chosen, prior


def _distance_factors(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is 1 + r², for each point and centre."""
    left = np.empty((len(points), points.shape[1] + 2))
    left[:, :-2], left[:, -2], left[:, -1] = points, 1, np.einsum("ij,ij->i", points, points)
    right = np.ones((left.shape[1], len(centres)))
    right[:-2], right[-2] = -2 * centres.T, 1 + np.einsum("ij,ij->i", centres, centres)
    return left, right


def _terms(left: np.ndarray, right: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A column for each point: its bumps, its coordinates, 1, and its targets."""
    count, variables = right.shape[1], targets.shape[1]
    terms = np.empty((count + left.shape[1] - 1 + variables, len(left)))
    np.reciprocal(np.matmul(right.T, left.T, out=terms[:count]), out=terms[:count])
    terms[count:-variables], terms[-variables:] = left.T[:-1], targets.T
    return terms


@entry(allocates=True)
def _farthest_first(points: np.ndarray, count: int) -> np.ndarray:
    """Pick columns of `points` (coordinates, candidates), each farthest from those before."""
    picks = np.zeros(count, np.int64)
    nearest = np.full(points.shape[1], np.inf)
    distance = np.empty(points.shape[1])
    for pick in range(1, count):
        for i in range(len(distance)):
            distance[i] = 0.0
        for coordinate in range(len(points)):
            last = points[coordinate, picks[pick - 1]]
            for i in range(len(distance)):
                distance[i] += (points[coordinate, i] - last) ** 2
        farthest = -1.0
        for i in range(len(distance)):
            nearest[i] = min(nearest[i], distance[i])
            if nearest[i] > farthest:
                farthest, picks[pick] = nearest[i], i
    return picks

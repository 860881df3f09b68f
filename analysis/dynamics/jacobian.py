"""The largest exponent as the growth of a tangent vector under models fitted to a series."""

import math
from dataclasses import dataclass, replace

import numpy as np

from analysis.dynamics.forecasting import ENOUGH_ROWS, Forecast, Orbit, typical_size
from analysis.dynamics.radial import RadialModel, fit_model, spread_rows
from analysis.dynamics.tangent import free_stretching, shadow_correction, stretching

MAX_CENTRES = 160
SLACK = 1.0
BATCHES = 8
Q = dict(plan=(0, 1, 0), slack=1.0, K=160, rows=6)


@dataclass(frozen=True)
class Growth:
    """Rates in nats per delay."""

    rate: float
    sampling_error: float
    """The standard error that the series' limited length leaves."""
    model_error: float
    """The standard error from the models' own faults."""
    lowest_rate: float
    """The least of the rates of the separate models."""
    free_rate: float
    """The rate when the models run by themselves, with no noise to drive them."""
    rates: tuple = ()


@dataclass(frozen=True)
class _Fit:
    model: RadialModel
    states: np.ndarray
    errors: np.ndarray
    gradients: np.ndarray


def measure_growth(orbit: Orbit, forecast: Forecast, *, vary_dimension: bool) -> Growth:
    """Fit a model, move the series towards an orbit of it, and do both again.

    Noise in the states flattens a fitted model, and so lowers its exponent. Each cleaning takes
    some of that bias away. The models differ in dimension, so their faults partly cancel.
    """
    noise = forecast.error
    fits: list[_Fit] = []
    for extra in Q["plan"]:
        dimension = forecast.dimension + extra * vary_dimension
        if fits:
            change = shadow_correction(
                fits[-1].gradients, fits[-1].errors, orbit.chains, Q["slack"]
            )
            orbit = replace(orbit, samples=orbit.samples + change)
        fit = _fit(orbit, dimension, noise)
        if not fits and (repaired := _without_outliers(orbit, fit)):
            orbit = repaired
            fit = _fit(orbit, dimension, typical_size(fit.errors))
        if not fits:
            noise = float(fit.errors.std())
        fits.append(fit)
    warm_up = min(6, orbit.steps // 8) * orbit.chains
    rates = [stretching(fit.gradients, orbit.chains)[warm_up:].mean() for fit in fits]
    growth = stretching(_mean_gradients(fits[1:]), orbit.chains)[warm_up:]
    batches = growth[len(growth) % BATCHES :].reshape(BATCHES, -1).mean(axis=1)
    extra_ = (
        *rates,
        stretching(_mean_gradients(fits), orbit.chains)[warm_up:].mean(),
        *[_free_rate(f) for f in fits],
    )
    return Growth(
        rate=float(growth.mean()),
        sampling_error=float(batches.std(ddof=1)) / math.sqrt(BATCHES),
        model_error=float(np.std(rates)),
        lowest_rate=float(min(rates)),
        free_rate=max(extra_[-len(fits) :]),
        rates=extra_,
    )


def _fit(orbit: Orbit, dimension: int, noise: float) -> _Fit:
    states, targets = orbit.examples(dimension)
    rows = spread_rows(len(states), ENOUGH_ROWS)
    centres = min(Q["K"], 2 * orbit.steps // 3, len(rows) // Q["rows"])
    overlap = max(len(rows) / orbit.steps / 1.5, 1)  # chains repeat much the same information
    model = fit_model(states[rows], targets[rows], centres, noise * math.sqrt(overlap))
    forecasts, gradients = model.linearise(states)
    return _Fit(model, states, targets - forecasts, gradients)


def _without_outliers(orbit: Orbit, fit: _Fit) -> Orbit | None:
    """The orbit with forecasts in place of wild samples, or None if it has none.

    A sample is wild if it is far from its forecast, and what follows it fits the forecast better.
    """
    sizes = np.abs(fit.errors).max(axis=1)
    usual = 1.5 * np.median(sizes[:: len(sizes) // 500 + 1])
    suspects = np.flatnonzero(sizes[: -2 * orbit.chains] > max(6 * usual, 0.1))
    if not len(suspects):
        return None
    variables = fit.errors.shape[1]
    places = suspects + len(orbit.samples) - len(sizes)
    replacements = orbit.samples[places] - fit.errors[suspects]
    states, newest = fit.states[suspects], replacements
    wild = np.ones(len(suspects), bool)
    for step in (1, 2):
        states = np.hstack([states[:, variables:], newest])
        newest = orbit.samples[places + step * orbit.chains]
        misses = np.abs(fit.model.linearise(states)[0] - newest).max(axis=1)
        wild &= misses < 0.3 * sizes[suspects]
    if not wild.any() or sizes[suspects[wild]] @ sizes[suspects[wild]] < 0.3 * sizes @ sizes:
        return None
    samples = orbit.samples.copy()
    samples[places[wild]] = replacements[wild]
    return replace(orbit, samples=samples)


def _mean_gradients(fits: list[_Fit]) -> np.ndarray:
    """The gradients of the models' mean forecast. A smaller model ignores the oldest copies."""
    mean = np.zeros_like(min((fit.gradients for fit in fits), key=len))
    for fit in fits:
        mean[:, :, -fit.gradients.shape[2] :] += fit.gradients[-len(mean) :] / len(fits)
    return mean


def _free_rate(fit: _Fit) -> float:
    model = fit.model
    starts = fit.states[spread_rows(len(fit.states), 5)]
    centres, weights = model.centres.T.copy(), model.weights.T.copy()
    growth = free_stretching(starts, model.scale, centres, weights, 250)
    return float(np.median(np.nan_to_num(growth[:, 20:].mean(axis=1), nan=0)))

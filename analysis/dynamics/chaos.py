"""Tell chaos from quasiperiodic motion and from noise."""

import math
from dataclasses import replace

import numpy as np

from analysis.dynamics.embedding import Settings
from analysis.dynamics.forecasting import Forecast, Orbit, best_forecast
from analysis.dynamics.jacobian import Growth, measure_growth
from analysis.dynamics.neighbours import separation
from analysis.dynamics.results import Classification, Embedding, Lyapunov, aperiodic

TONAL = 0.02  # a far forecast error below which the series is a sum of tones
DRIFTING = 3.0  # a far forecast error above which the series' own rule must be changing
CLEAR_GAIN = 0.7  # nonlinear over linear forecast error
NO_GAIN = 0.85
MIN_SEPARATION = 2.5
MIN_FOLDINGS = 4  # how many times errors must grow by e along the series
MIN_LEVELS = 8


def judge_irregular(
    orbit: Orbit, embedding: Embedding, settings: Settings, near: float, far: float
) -> Classification:
    """The kind of a series with no period, given its `near` and `far` linear forecast errors.

    A positive exponent that fails a test stays in the `estimate` of an undecided result.
    """
    if far < TONAL:
        return _tones(far)
    if far > DRIFTING and near < 0.5:
        return aperiodic("undecided", "its rhythm or its size changes along the series")
    forecast = best_forecast(orbit, settings.dimension)
    forecast = replace(forecast, linear_error=min(forecast.linear_error, near))
    gain = forecast.error / forecast.linear_error
    errors = f"(error {forecast.error:.2g} against {forecast.linear_error:.2g})"
    if gain < NO_GAIN or far < 0.7:
        theiler = -(-embedding.theiler * orbit.chains // embedding.delay)
        parting = separation(orbit, max(8 // orbit.samples.shape[1], 2), theiler)
        if parting < 1.6 and far < 0.7:
            return aperiodic("quasiperiodic", "it has no period, but neighbours never separate")
    if gain >= NO_GAIN:
        if far < min(0.7, 1.5 * near):
            return _tones(far)
        if far < 0.15:
            return aperiodic("undecided", "it is nearly regular, but does not keep its phase")
        return aperiodic("stochastic", f"no rule forecasts it better than a linear one {errors}")
    growth = measure_growth(orbit, forecast, vary_dimension=settings.dimension is None)
    if growth.rate < 2 * growth.sampling_error or growth.rate * orbit.steps < MIN_FOLDINGS:
        if growth.rate < -2 * growth.sampling_error and far > 0.15:
            return aperiodic("stochastic", "it has a nonlinear rule, but a stable one, and noise")
        return aperiodic("undecided", "it has a nonlinear rule, but no clearly positive exponent")
    estimate = to_estimate(orbit, embedding, forecast, growth)
    if doubt := _doubt(orbit, gain, growth, parting):
        result = aperiodic("undecided", f"the evidence conflicts: errors grow, but {doubt}")
        return replace(result, estimate=estimate)
    evidence = (
        f"a nonlinear rule forecasts it better than a linear one {errors}, and small errors "
        f"double every {math.log(2) / estimate.exponent:.3g} samples"
    )
    return Classification("aperiodic", evidence, kind="chaotic", estimate=estimate)


def to_estimate(orbit: Orbit, embedding: Embedding, forecast: Forecast, growth: Growth) -> Lyapunov:
    """The growth as an exponent per sample, with its 90% interval."""
    bias = abs(growth.rate) * (0.01 + 0.4 * forecast.error)
    reach = 1.645 * math.hypot(growth.sampling_error, growth.model_error, bias)
    low, high = (growth.rate - reach) / embedding.delay, (growth.rate + reach) / embedding.delay
    return Lyapunov(
        exponent=growth.rate / embedding.delay,
        interval=(low, high),
        embedding=replace(embedding, dimension=forecast.dimension),
        samples=orbit.steps * embedding.delay,
        forecast_error=forecast.error,
        linear_error=forecast.linear_error,
    )


def _doubt(orbit: Orbit, gain: float, growth: Growth, parting: float) -> str | None:
    if len(np.unique(orbit.samples[-500:])) < MIN_LEVELS:
        return "it takes too few distinct values to measure that"
    if gain > CLEAR_GAIN:
        return "a nonlinear rule forecasts it little better than a linear one"
    if parting < MIN_SEPARATION:
        return "neighbours in the series hardly separate"
    if growth.lowest_rate < 0.4 * growth.rate:
        return "not under every model"
    if growth.free_rate < 0.4 * growth.rate:
        return "the fitted rule is regular when it runs without noise"
    return None


def _tones(far: float) -> Classification:
    evidence = f"it has no period, but steady tones forecast it far ahead (error {far:.2g})"
    return aperiodic("quasiperiodic", evidence)

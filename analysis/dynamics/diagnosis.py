"""The order in which a series of real numbers is tested, simplest explanation first."""

from dataclasses import replace

import numpy as np

from analysis.dynamics.chaos import judge_irregular
from analysis.dynamics.cycles import RESOLUTION, Cycle, find_cycle
from analysis.dynamics.embedding import Settings, first_embedding, lag_distances, standardise
from analysis.dynamics.forecasting import MAX_STEPS, Orbit, best_forecast, thin_orbit
from analysis.dynamics.lookalikes import has_trend, is_random_walk, objection
from analysis.dynamics.preparation import Prepared, near_one, prepare, single_signal, without_skew
from analysis.dynamics.results import Classification, Embedding, aperiodic
from analysis.dynamics.settling import find_rest

MIN_LENGTH = 24
MIN_STROBED = 60
MIN_STEPS = 30  # delays, or about six oscillations


def diagnose(values: np.ndarray, settings: Settings) -> Classification:
    """Classify finite (samples, variables) that do not repeat exactly."""
    if len(values) < MIN_LENGTH:
        return aperiodic("undecided", f"it is too short: {len(values)} samples, with no repeat")
    values, unit = near_one(values)
    signal = single_signal(values)
    rest = find_rest(signal)
    if rest and not (rest.noise and _follows_rule(signal[rest.transient :][-1000:])):
        evidence = f"it {rest.how} from sample {rest.transient:,} on"
        return Classification("fixed", evidence, 1, rest.transient, noise=rest.noise * unit)
    series = prepare(values, signal, unit)
    distances = lag_distances(series.signal)
    cycle = find_cycle(series.signal, distances)
    if cycle and cycle.exact:
        return _periodic(cycle, series)
    if has_trend(series.signal):
        return aperiodic("undecided", "it has a trend; remove that, or classify its differences")
    if is_random_walk(series.signal, distances):
        return aperiodic("stochastic", "its steps are white noise, as in a random walk")
    result = _irregular(series, distances, cycle, settings)
    if series.start and result.regime == "aperiodic" and result.kind != "undecided":
        evidence = f"{result.evidence}; the first {series.start:,} samples are a transient"
        return replace(result, evidence=evidence, transient=series.start)
    return result


def _irregular(
    series: Prepared, distances: np.ndarray, cycle: Cycle | None, settings: Settings
) -> Classification:
    if not cycle and distances[1:].min() < RESOLUTION**2:
        return aperiodic("undecided", "it is too short: it repeats, but not for three cycles")
    embedding = first_embedding(distances, settings)
    orbit = thin_orbit(series.columns, embedding)
    if (steps := orbit.steps) < (needed := MIN_STEPS + 2 * embedding.dimension):
        return aperiodic(
            "undecided",
            f"it is too short: {len(series.signal):,} samples span only {steps} delays of "
            f"{embedding.delay}, and at least {needed} are needed",
        )
    if not cycle and steps > 5 * needed and (unskewed := without_skew(series)):
        rival = thin_orbit(unskewed.columns, embedding)
        orbit = min(orbit, rival, key=lambda one: best_forecast(one, settings.dimension).error)
    result, far = judge_irregular(orbit, embedding, settings)
    if doubt := objection(result, series.signal):
        return aperiodic("undecided", doubt)
    if not cycle or result.kind == "chaotic":
        return result
    # What is left of the cycle may be a second tone, chaos in narrow bands, or correlated noise.
    if far < 0.3 * cycle.share and cycle.share > 0.05:
        return result
    for stride in _strides(cycle.period, len(series.signal)):
        if (strobed := _every_nth(series, stride, settings)).kind == "chaotic":
            return strobed
    # Noise would limit a forecast to about its own size.
    if best_forecast(orbit, settings.dimension, noise=cycle.share / 100).error < 0.05 * cycle.share:
        return aperiodic(
            "undecided", f"it nearly has period {cycle.period}, but the rest is no noise"
        )
    return _periodic(cycle, series)


def _follows_rule(noise: np.ndarray) -> bool:
    """Whether what looks like white noise can be forecast, as the logistic map's chaos can."""
    return len(noise) >= 40 and best_forecast(Orbit(standardise(noise)[:, None], 1), 2).gain < 0.5


def _strides(period: int, length: int) -> list[int]:
    """The largest two divisors of `period` that leave enough samples to show chaos."""
    longest = min(period, length // MIN_STROBED)
    return [stride for stride in range(longest, 1, -1) if period % stride == 0][:2]


def _every_nth(series: Prepared, stride: int, settings: Settings) -> Classification:
    """The kind of the samples `stride` apart that vary most. This magnifies narrow bands."""
    count = len(series.signal) // stride
    phase = series.signal[: count * stride].reshape(count, stride).std(axis=0).argmax()
    if count < MIN_STEPS + 2 * (settings.dimension or 1):
        return aperiodic("undecided", "it is too short")
    columns = standardise(series.columns[phase::stride][-MAX_STEPS:])
    return judge_irregular(Orbit(columns, 1), Embedding(1, stride, stride), settings)[0]


def _periodic(cycle: Cycle, series: Prepared) -> Classification:
    transient = series.start + cycle.settling.transient
    evidence = f"from sample {transient:,} on it {cycle.settling.how} every {cycle.period} samples"
    noise = cycle.settling.noise * series.unit
    return Classification("periodic", evidence, cycle.period, transient, noise=noise)

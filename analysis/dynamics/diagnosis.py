"""The order in which a series of real numbers is tested, simplest explanation first."""

from dataclasses import replace

import numpy as np

from analysis.dynamics.chaos import judge_irregular
from analysis.dynamics.cycles import RESOLUTION, Cycle, find_cycle
from analysis.dynamics.embedding import Settings, first_embedding, lag_distances, standardise
from analysis.dynamics.forecasting import MAX_STEPS, Orbit, best_forecast, thin_orbit
from analysis.dynamics.preparation import Prepared, prepare, single_signal, without_skew
from analysis.dynamics.results import Classification, Embedding, aperiodic
from analysis.dynamics.settling import find_rest, is_white

MIN_LENGTH = 24
MIN_STEPS = 30  # delays, or about six oscillations
TREND_BLOCKS = 12


def diagnose(values: np.ndarray, settings: Settings) -> Classification:
    """Classify finite (samples, variables) that do not repeat exactly."""
    if len(values) < MIN_LENGTH:
        return aperiodic("undecided", f"it is too short: {len(values)} samples, with no repeat")
    signal = single_signal(values)
    if rest := find_rest(signal):
        evidence = f"it {rest.how} from sample {rest.transient:,} on"
        return Classification("fixed", evidence, 1, rest.transient, noise=rest.noise)
    series = prepare(values, signal)
    distances = lag_distances(series.signal)
    cycle = find_cycle(series.signal, distances)
    if cycle and cycle.exact:
        return _periodic(cycle, series)
    if _has_trend(series.signal):
        return aperiodic("undecided", "it has a trend; remove that, or classify its differences")
    if _is_random_walk(series.signal, distances):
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
    if result.kind == "chaotic" and _wraps_around(series.signal):
        return aperiodic("undecided", "it wraps around like an angle; classify its sine instead")
    if not cycle or result.kind == "chaotic":
        return result
    # What is left of the cycle may be a second tone, chaos in narrow bands, or correlated noise.
    if far < 0.3 * cycle.share:
        return result
    if (once := _once_a_cycle(series, cycle.period, settings)).kind == "stochastic":
        return _periodic(cycle, series)
    return once


def _once_a_cycle(series: Prepared, period: int, settings: Settings) -> Classification:
    """The kind of the samples at the cycle's most variable phase, which magnifies narrow bands."""
    count = len(series.signal) // period
    phase = series.signal[: count * period].reshape(count, period).std(axis=0).argmax()
    if count < MIN_STEPS + 2 * (settings.dimension or 1):
        return aperiodic("stochastic", "too few cycles show any rule")
    columns = standardise(series.columns[phase::period][-MAX_STEPS:])
    return judge_irregular(Orbit(columns, 1), Embedding(1, period, period), settings)[0]


def _periodic(cycle: Cycle, series: Prepared) -> Classification:
    transient = series.start + cycle.settling.transient
    evidence = f"from sample {transient:,} on it {cycle.settling.how} every {cycle.period} samples"
    noise = cycle.settling.noise * series.unit
    return Classification("periodic", evidence, cycle.period, transient, noise=noise)


def _has_trend(signal: np.ndarray) -> bool:
    """Whether the level moves one way, more steadily than a random walk's does."""
    blocks = signal[len(signal) % TREND_BLOCKS :].reshape(TREND_BLOCKS, -1)
    levels = blocks.mean(axis=1)
    moves = np.diff(levels)
    steady = abs(moves.mean()) > moves.std() or (moves > 0).all() or (moves < 0).all()
    return bool(steady and levels.std() > 0.3)


def _is_random_walk(signal: np.ndarray, distances: np.ndarray) -> bool:
    """Whether the series strays far beside its steps, which are uncorrelated and seldom 0."""
    if distances[1] > 0.1 or distances[2] > 3 * distances[1]:
        return False
    steps = np.diff(signal)
    far_straying = distances[1] * len(signal) < 50
    return (
        far_straying and np.count_nonzero(steps) > len(steps) / 2 and is_white(steps - steps.mean())
    )


def _wraps_around(signal: np.ndarray) -> bool:
    """Whether the series advances evenly and jumps back by its range, which mimics stretching."""
    turns = np.diff(signal[-1000:]) / np.ptp(signal[-1000:])
    one_way = (turns.max() > 0.6) != (turns.min() < -0.6)
    return bool(one_way and abs(np.exp(2j * np.pi * turns).mean()) > 0.8)

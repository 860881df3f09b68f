"""The order in which a series of real numbers is tested, simplest explanation first."""

from dataclasses import replace

import numpy as np

from analysis.dynamics.chaos import judge_irregular
from analysis.dynamics.cycles import RESOLUTION, Cycle, find_cycle
from analysis.dynamics.embedding import Settings, first_embedding, lag_distances, standardise
from analysis.dynamics.forecasting import MAX_STEPS, Orbit, best_forecast, thin_orbit
from analysis.dynamics.preparation import Prepared, near_one, prepare, single_signal, without_skew
from analysis.dynamics.results import Classification, Embedding, aperiodic
from analysis.dynamics.settling import block_ranges, changes_size, find_rest, is_white

MIN_LENGTH = 24
MIN_STEPS = 30  # delays, or about six oscillations
MIN_LEVELS = 8
TREND_BLOCKS = 12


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
    if objection := _objection(result, series.signal):
        return aperiodic("undecided", objection)
    if not cycle or result.kind == "chaotic":
        return result
    # What is left of the cycle may be a second tone, chaos in narrow bands, or correlated noise.
    if far < 0.3 * cycle.share:
        return result
    if (once := _once_a_cycle(series, cycle.period, settings)).kind == "stochastic":
        return _periodic(cycle, series)
    return once


def _objection(result: Classification, signal: np.ndarray) -> str | None:
    """Why the samples themselves do not bear out what their smoothed orbit suggests."""
    if result.kind == "quasiperiodic" and changes_size(signal):
        return "it oscillates regularly, but its size is still changing"
    if result.kind != "chaotic":
        return None
    ranges = block_ranges(signal)
    if ranges[-1] > 2 * ranges[-2] > 4 * ranges[:-2].max():
        return "its errors grow, but so does the series itself"
    if _wraps_around(signal):
        return "it wraps around like an angle; classify its sine instead"
    if len(np.unique(signal[:: len(signal) // 500 | 1])) < MIN_LEVELS:
        return "it follows a rule, but takes too few distinct values to measure an exponent"
    return None


def _follows_rule(noise: np.ndarray) -> bool:
    """Whether what looks like white noise can be forecast, as the logistic map's chaos can."""
    return len(noise) >= 40 and best_forecast(Orbit(standardise(noise)[:, None], 1), 2).gain < 0.5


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
    steps = np.diff(signal)
    return bool((steady and levels.std() > 0.3) or steps.min() >= 0 or steps.max() <= 0)


def _is_random_walk(signal: np.ndarray, distances: np.ndarray) -> bool:
    """Whether the series strays far beside its steps, which are varied and uncorrelated."""
    if distances[1] > 0.1 or distances[2] > 3 * distances[1]:
        return False
    if distances[1] * len(signal) > 50:
        return False
    steps = np.diff(signal)
    varied = np.median(np.abs(steps - np.median(steps))) > RESOLUTION
    return bool(varied and is_white(steps - steps.mean()))


def _wraps_around(signal: np.ndarray) -> bool:
    """Whether the series advances evenly and jumps back by its range, which mimics stretching."""
    turns = np.diff(signal[-1000:]) / np.ptp(signal[-1000:])
    one_way = (turns.max() > 0.6) != (turns.min() < -0.6)
    return bool(one_way and abs(np.exp(2j * np.pi * turns).mean()) > 0.8)

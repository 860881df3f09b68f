"""The order in which a series of real numbers is tested, simplest explanation first."""

from dataclasses import replace

import numpy as np

from analysis.dynamics.chaos import judge_irregular
from analysis.dynamics.cycles import Cycle, find_cycle
from analysis.dynamics.embedding import Settings, first_embedding, lag_distances
from analysis.dynamics.forecasting import linear_errors, thin_orbit
from analysis.dynamics.preparation import Prepared, prepare, single_signal
from analysis.dynamics.results import Classification, aperiodic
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
    result = _without_clean_cycle(series, distances, cycle, settings)
    if result.regime == "aperiodic" and series.start:
        evidence = f"{result.evidence}; the first {series.start:,} samples are a transient"
        return replace(result, evidence=evidence, transient=series.start)
    return result


def _without_clean_cycle(
    series: Prepared, distances: np.ndarray, cycle: Cycle | None, settings: Settings
) -> Classification:
    if _has_trend(series.signal):
        return aperiodic("undecided", "it has a trend; remove that, or classify its differences")
    embedding = first_embedding(distances, settings)
    orbit = thin_orbit(series.columns, embedding)
    if orbit.steps < MIN_STEPS + 2 * embedding.dimension:
        increments = np.diff(series.signal)
        if distances[1] < 0.5 and increments.all() and is_white(increments - increments.mean()):
            return aperiodic("stochastic", "its steps are white noise, as in a random walk")
        return aperiodic(
            "undecided",
            f"it is too short: {len(series.signal):,} samples span only {orbit.steps} delays of "
            f"{embedding.delay}, and at least {MIN_STEPS + 2 * embedding.dimension} are needed",
        )
    near, far = linear_errors(orbit)
    result = judge_irregular(orbit, embedding, settings, near, far)
    # Correlated noise on a cycle cannot be forecast from afar. A second tone can.
    if cycle and cycle.share < 0.5 and far > 0.5 * cycle.share:
        suspect = result.kind == "undecided" and result.estimate is not None
        if result.kind != "chaotic" and not suspect:
            return _periodic(cycle, series)
    return result if result.kind == "chaotic" else replace(result, estimate=None)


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

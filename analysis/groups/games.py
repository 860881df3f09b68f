"""The games and samples that a StereoLab trace holds for a cycle or a span of cycles."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from des_socsim.errors import InputError, whole_number
from des_socsim.trace import Trace

Cycles = int | range | slice | None  # None is the last recorded cycle

_PAYOFFS = ("punishment", "temptation", "sucker", "reward")  # by 2 × own move + the other's


class Games(NamedTuple):
    """Logged games. The arrays of shape (2, games) hold the first player, then the partner."""

    agents: np.ndarray
    tags: np.ndarray  # at the time of the game
    cooperated: np.ndarray
    time: np.ndarray  # (games,)

    @property
    def mutual(self) -> np.ndarray:
        return self.cooperated[0] & self.cooperated[1]


def require(trace: Trace, series: str) -> np.ndarray:
    """A StereoLab series, or an error that says how to get a trace that has it."""
    if not isinstance(trace, Trace):
        raise InputError(
            f"tag groups need a trace, not a {type(trace).__name__}; "
            "pass what StereoLab.run or load_trace returns"
        )
    if trace.model != "stereolab":
        raise InputError(f"tag groups need a trace of stereolab, and this is one of {trace.model}")
    return trace[series]


def recorded_cycles(trace: Trace) -> np.ndarray:
    """The cycles in which agents were sampled, and games logged if any were."""
    return np.unique(_sample_cycles(trace))


def span_of(trace: Trace, cycles: Cycles) -> range:
    """The cycles asked for, checked against the recording. Negative ones count from the end."""
    sampled, count = _sample_cycles(trace), len(trace["cooperation"])
    if cycles is None:
        cycles = int(sampled[-1])
    if isinstance(cycles, tuple | list):
        raise InputError(
            f"cycle is {cycles!r}; give one cycle, or a span as range(first, last + 1)"
        )
    if isinstance(cycles, slice):
        cycles = range(count)[cycles]
    if not isinstance(cycles, range):
        cycle = whole_number("cycle", cycles, least=-count, most=count - 1) % count
        cycles = range(cycle, cycle + 1)
    if cycles.step != 1 or not 0 <= cycles.start < cycles.stop <= count:
        raise InputError(
            f"the span of {span_name(cycles)} does not fit; it is one or more successive cycles, "
            f"and this trace has 0 to {count - 1}"
        )
    if (rows := _rows_in(sampled, cycles)).start == rows.stop:
        nearest = sampled[min(rows.start, len(sampled) - 1)]
        raise InputError(
            f"nothing was recorded in {span_name(cycles)}; choose cycle {nearest}, "
            "or run again with --every 1 (every=1)"
        )
    return cycles


def span_name(span: range) -> str:
    """ "cycle 9" or "cycles 0 to 9"."""
    return f"cycle {span[0]}" if len(span) == 1 else f"cycles {span.start} to {span.stop - 1}"


def samples_in(trace: Trace, span: range) -> slice:
    """The rows of the agents' series that were sampled in a span."""
    return _rows_in(trace["sample_cycle"], span)


def games_in(trace: Trace, span: range) -> Games:
    """The logged games of a span."""
    rows = _rows_in(trace["game_cycle"], span)

    def both(suffix: str, dtype: type) -> np.ndarray:
        return np.array([trace[f"{side}{suffix}"][rows] for side in ("first", "second")], dtype)

    time = trace["game_time"][rows]
    return Games(both("", np.int64), both("_tag", np.int64), both("_cooperated", bool), time)


def payoffs_of(trace: Trace, games: Games) -> np.ndarray:
    """Both players' payoffs, under the parameters that were in force at each game."""
    times, in_force = [], [trace.parameters]
    for intervention in trace.interventions:
        if not intervention.get("set", {}).keys().isdisjoint(_PAYOFFS):
            times.append(intervention["time"])
            in_force.append(in_force[-1] | intervention["set"])
    tables = np.array([[params[name] for name in _PAYOFFS] for params in in_force], float)
    era = np.searchsorted(times, games.time, side="right")
    return tables[era, 2 * games.cooperated + games.cooperated[::-1]]


def tag_label(trace: Trace, tag: int) -> str:
    """A tag in binary. The fixed bits are on the right."""
    return format(tag, f"0{trace.parameters['tag_bits']}b")


def _sample_cycles(trace: Trace) -> np.ndarray:
    require(trace, "tag")
    if not len(trace["sample_cycle"]):
        raise InputError(
            "this trace ends before its first sample; run more cycles, or lower --every (every=)"
        )
    return trace["sample_cycle"]


def _rows_in(cycles: np.ndarray, span: range) -> slice:
    # numpy.searchsorted would copy the whole column, which is a strided view, on every call.
    return slice(bisect_left(cycles, span.start), bisect_left(cycles, span.stop))

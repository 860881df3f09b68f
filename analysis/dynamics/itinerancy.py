"""Fixed and periodic stretches of a series, and whether it wanders among them."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis.dynamics.matching import as_bytes, as_samples, matches_before
from analysis.dynamics.repetition import find_repetition
from des_socsim.compiled import entry, kernel
from des_socsim.errors import InputError

MAX_PERIOD = 50
MIN_MATCHES = 50  # and three times the period
MIN_GAP = 20
MIN_SWITCHES = 2
MIN_COVERAGE = 0.25
MIN_CHANGES = 12  # a sticky Markov chain has fixed stretches, but none that oscillates so long


@dataclass(frozen=True)
class Stretch:
    """The samples `[start:stop]` repeat `cycle`, which is given as its least rotation."""

    start: int
    stop: int
    cycle: tuple[Any, ...]

    @property
    def period(self) -> int:
        return len(self.cycle)

    @property
    def length(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Itinerancy:
    """The verdict of `find_itinerancy` with its evidence. It is true if the series is itinerant."""

    itinerant: bool
    reason: str
    stretches: tuple[Stretch, ...]
    switches: int  # changes of cycle across an irregular gap
    coverage: float  # the share of the samples that lie in stretches

    def __bool__(self) -> bool:
        return self.itinerant

    def __str__(self) -> str:
        return f"{'itinerant' if self else 'not itinerant'}: {self.reason}"

    def __repr__(self) -> str:
        return f"<Itinerancy, {self}>"


def find_stretches(series: ArrayLike, *, max_period: int = MAX_PERIOD) -> tuple[Stretch, ...]:
    """The laminar stretches of a series of numbers or labels, in order of time.

    A stretch is a maximal run of least period p, in which at least max(50, 3p) successive samples
    equal the one p steps before. Samples that two runs share go to the longer. Equality is exact,
    so round or bin a noisy series first.
    """
    samples = as_samples(series, 1)
    if max_period < 1:
        raise InputError(f"max_period is {max_period}; it must be at least 1")
    if len(samples) <= MIN_MATCHES:
        return ()
    raw, width = as_bytes(samples)
    runs = _find_runs(raw, width, int(min(max_period, len(samples) // 4)))
    found: list[Stretch] = []
    for first, stop, period in sorted(runs, key=lambda run: (run[0] - run[1], run)):
        place = bisect(found, first, key=lambda stretch: stretch.start)
        start = max(first, found[place - 1].stop) if place else first
        stop = min(stop, found[place].start) if place < len(found) else stop
        if stop - start > period:
            cycle = _least_rotation(samples[first : first + period].tolist())
            found.insert(place, Stretch(start, stop, cycle))
    return tuple(found)


def find_itinerancy(series: ArrayLike, *, max_period: int = MAX_PERIOD) -> Itinerancy:
    """Whether a series wanders among fixed points and cycles by way of irregular motion.

    This makes a test of Sato and Hashimoto's (2007) Fig. 4. A series is itinerant if
    - its second half has no period up to a quarter of that half's length;
    - it changes cycle at least twice across gaps of 20 samples or more;
    - stretches (see `find_stretches`) cover a quarter of it; and
    - the value changes at least 12 times within one stretch.
    It describes the series, and does not show that the cause is chaotic itinerancy.
    """
    samples = as_samples(series, 1)
    stretches = find_stretches(samples, max_period=max_period)
    coverage = sum(stretch.length for stretch in stretches) / max(len(samples), 1)
    switches = sum(
        after.start - before.stop >= MIN_GAP and after.cycle != before.cycle
        for before, after in pairwise(stretches)
    )
    half = samples[len(samples) // 2 :]
    ending = find_repetition(half, max_period=max(len(half) // 4, 1), max_transient=0)
    itinerant = False
    if ending.period is not None:
        reason = f"its second half has period {ending.period}"
    elif coverage < MIN_COVERAGE:
        reason = f"fixed and periodic stretches cover only {coverage:.0%} of it"
    elif switches < MIN_SWITCHES:
        reason = (
            f"it changes cycle across an irregular gap {'only once' if switches else 'nowhere'}"
        )
    elif not any(_changes(samples, stretch) >= MIN_CHANGES for stretch in stretches):
        reason = "no stretch oscillates, so a sticky random process would look the same"
    else:
        itinerant = True
        reason = (
            f"{len(stretches)} stretches of {len({s.cycle for s in stretches})} cycles cover "
            f"{coverage:.0%} of it, with {switches} changes of cycle across irregular gaps"
        )
    return Itinerancy(itinerant, reason, stretches, switches, coverage)


def _least_rotation(cycle: list[Any]) -> tuple[Any, ...]:
    return min(tuple(cycle[i:] + cycle[:i]) for i in range(len(cycle)))


def _changes(samples: np.ndarray, stretch: Stretch) -> int:
    if stretch.period == 1:
        return 0
    part = samples[stretch.start : stretch.stop]
    return int(np.count_nonzero(part[1:] != part[:-1]))


@entry(allocates=True)
def _find_runs(raw: np.ndarray, width: int, max_period: int) -> list[tuple[int, int, int]]:
    """(start, stop, period) of each maximal run that is long enough."""
    runs = []
    for period in range(1, max_period + 1):
        needed = max(MIN_MATCHES, 3 * period)
        stop = len(raw) // width  # no run that is yet to be found ends later
        while stop - needed >= period:
            # A run that ends in the last `needed` samples must hold the first of them.
            probe = stop - needed + 1
            earlier = matches_before(raw, width, probe, period)
            if earlier:
                end = _end_of_run(raw, width, probe, stop, period)
                long_enough = end - probe + earlier >= needed
                if long_enough and _is_primitive(raw, width, end, period):
                    runs.append((probe - earlier - period, end, period))
            stop = probe - earlier - 1
    return runs


@kernel
def _end_of_run(raw: np.ndarray, width: int, inside: int, limit: int, period: int) -> int:
    for byte in range(inside * width, limit * width):
        if raw[byte] != raw[byte - period * width]:
            return byte // width
    return limit


@kernel
def _is_primitive(raw: np.ndarray, width: int, end: int, period: int) -> bool:
    """Whether the run of `period` that stops at `end` has no shorter period."""
    last_cycles = raw[(end - 2 * period) * width : end * width]
    for shorter in range(1, period // 2 + 1):
        if matches_before(last_cycles, width, 2 * period, shorter) == 2 * period - shorter:
            return False
    return True

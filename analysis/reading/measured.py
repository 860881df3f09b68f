"""What the readers return: series that are unbroken, or that say where they break."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from analysis.display.words import counted
from analysis.reading.timeline import Timeline
from analysis.reading.trend import without_line
from des_socsim.errors import InputError

MOST_SERIES = 1_000_000
RESAMPLE = "resample it, or pass --time none to take it as even"


@dataclass(frozen=True)
class Selection:
    """What to read from a file. The fields are the options of the commands."""

    columns: Sequence[str] = ()
    time: str | None = None  # the name of the time column, or "none"
    group: Sequence[str] = ()
    symbolic: Sequence[str] = ()
    time_axis: int | None = None
    decimal: str | None = None
    longest_stretch: bool = False
    detrend: bool = False

    def __post_init__(self) -> None:
        for name in ("columns", "group", "symbolic"):
            if isinstance(names := getattr(self, name), str):
                object.__setattr__(self, name, (names,))

    @property
    def ignores_time(self) -> bool:
        """Whether rows are to be taken as evenly spaced, in the order of the file."""
        return self.time is not None and self.time.lower() == "none"

    def refuse(self, what: str, **options: str) -> None:
        """Refuse those `options` (field="--flag") that were given but mean nothing for `what`."""
        for name, flag in options.items():
            if getattr(self, name) not in (None, (), []):
                raise InputError(f"{flag} does not apply to {what}")


@dataclass(frozen=True, eq=False)
class Measured:
    """One series with its times. If it has a `problem`, it cannot be analysed."""

    column: str
    values: np.ndarray
    timeline: Timeline
    symbolic: bool = False
    group: str = ""  # whose series it is, such as "run 3"
    parameters: dict[str, Any] = field(default_factory=dict)  # those of its run
    note: str = ""  # which part of it was left out
    problem: str | None = None

    @property
    def name(self) -> str:
        return f"{self.column} ({self.group})" if self.group else self.column

    @classmethod
    def unusable(cls, column: str, problem: str) -> Self:
        """A series that could not be read at all."""
        return cls(column, np.empty(0), Timeline.counting(0), problem=problem)

    def unbroken(self, missing: np.ndarray | None = None, *, longest: bool = False) -> Self:
        """This series without missing ends, or else with the place where it breaks.

        With `longest`, a broken series gives way to its longest unbroken stretch.
        """
        if missing is None:
            floats = self.values.dtype.kind == "f"
            missing = np.isnan(self.values) if floats else np.zeros(len(self.values), dtype=bool)
        if missing.all():
            return replace(self, problem="it has no values")
        start, stop = int(missing.argmin()), len(missing) - int(missing[::-1].argmin())
        series, missing = self._part(start, stop, "it has no values outside"), missing[start:stop]
        infinite = np.isinf(series.values) if self.values.dtype.kind == "f" else missing & False
        bad, breaks = missing | infinite, series.timeline.breaks()
        if bad.any() or breaks.any():
            fault = _first_fault(series.timeline, bad, infinite, breaks)
            if not longest or bad.all():
                advice = "; --longest-stretch analyses its longest unbroken part"
                if breaks.sum() > max(len(breaks) / 20, 3):
                    advice = f"; {RESAMPLE}"
                return replace(series, problem=fault + advice * (not bad.all()))
            edges = np.flatnonzero(np.r_[True, breaks | bad[1:] | bad[:-1], True])
            best = int(np.where(bad[edges[:-1]], 0, np.diff(edges)).argmax())
            series = series._part(edges[best], edges[best + 1], f"{fault}; analysed only")
        if (worst := series.timeline.drift()) is not None:
            return replace(
                series,
                problem=f"it is sampled unevenly, most of all at {series.timeline.place(worst)}; "
                + RESAMPLE,
            )
        return series

    def detrended(self) -> Self:
        """This series less its straight line. Symbols and broken series stay as they are."""
        if self.problem or self.symbolic or len(self.values) < 2:
            return self
        return replace(self, values=without_line(self.values.astype(float)))

    def _part(self, start: int, stop: int, why: str) -> Self:
        if stop - start == len(self.values):
            return self
        note = f"{why} {self.timeline.time(start)} to {self.timeline.time(stop - 1)}"
        part = slice(start, stop)
        return replace(self, values=self.values[part], timeline=self.timeline[part], note=note)


@dataclass(frozen=True)
class Dataset:
    """The series of one file or table, and how it was read, in words."""

    series: list[Measured]
    notes: list[str] = field(default_factory=list)


def check_count(count: int) -> None:
    """Refuse more series than could be analysed in hours."""
    if count > MOST_SERIES:
        raise InputError(
            f"it holds {count:,} series, and the limit is {MOST_SERIES:,}; pick some with --column"
        )


def _first_fault(
    timeline: Timeline, bad: np.ndarray, infinite: np.ndarray, breaks: np.ndarray
) -> str:
    if bad.any():
        first = int(bad.argmax())
        fault = f"{'infinite' if infinite[first] else 'no value'} at {timeline.place(first)}"
    else:
        fault = timeline.describe_break(int(breaks.argmax()))
    others = int(bad.sum() + breaks.sum()) - 1
    return fault + (f", and {counted(others, 'more break')}" if others else "")

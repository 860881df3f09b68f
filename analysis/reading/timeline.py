"""The times at which a series was sampled, and the places where they break step."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

BREAK = 0.25  # an interval this far from the usual one, as a share of it, breaks the series
DRIFT = 0.125  # rounded times may stray this share of an interval from an even grid


@dataclass(frozen=True, eq=False)
class Timeline:
    """Times in increasing order. Without `unit` they only count samples."""

    name: str
    positions: np.ndarray
    unit: str | None = None
    labels: np.ndarray | None = None  # the times as the file spells them, if they are dates
    rows: np.ndarray | None = None  # where each is in its file

    @classmethod
    def counting(cls, length: int) -> Self:
        """The timeline of samples that have no times."""
        return cls("sample", np.arange(length))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, part: Any) -> Self:
        return replace(
            self,
            positions=self.positions[part],
            labels=None if self.labels is None else self.labels[part],
            rows=None if self.rows is None else self.rows[part],
        )

    @property
    def interval(self) -> float:
        """The time between samples, if they are evenly spaced."""
        if self.unit is None or len(self) < 2:
            return 1.0
        return float(f"{(self.positions[-1] - self.positions[0]) / (len(self) - 1):.12g}")

    def time(self, index: int) -> str:
        """One time in words, such as "step 17"."""
        when = f"{self.positions[index]:.14g}" if self.labels is None else self.labels[index]
        return f"{self.name} {when}"

    def place(self, index: int) -> str:
        """One time with its row in the file, such as "step 17 (row 19)"."""
        return self.time(index) + ("" if self.rows is None else f" (row {self.rows[index]})")

    def breaks(self) -> np.ndarray:
        """For each pair of successive times, whether they are not the usual interval apart."""
        steps = np.diff(self.positions)
        forward = steps[steps > 0]
        if not forward.size:
            return np.ones(len(steps), dtype=bool)
        usual = np.quantile(forward, 0.5, method="lower") if np.ptp(forward) else forward[0]
        return np.abs(steps - usual) > BREAK * usual

    def describe_break(self, index: int) -> str:
        """What is wrong between times `index` and `index + 1`."""
        if self.positions[index] == self.positions[index + 1]:
            rows = (
                "" if self.rows is None else f" (rows {self.rows[index]}, {self.rows[index + 1]})"
            )
            return f"{self.time(index)} occurs more than once{rows}"
        return f"a gap or uneven step from {self.time(index)} to {self.place(index + 1)}"

    def drift(self) -> int | None:
        """Where times without any one break stray furthest from an even grid, if they do."""
        grid = np.linspace(self.positions[0], self.positions[-1], len(self))
        strays = np.abs(self.positions - grid)
        return int(strays.argmax()) if strays.max() > DRIFT * self.interval else None


def runs_evenly(values: np.ndarray) -> bool:
    """Whether nameless numbers count up like time, but for a few gaps."""
    if values.dtype.kind not in "iuf" or len(values) < 5 or not np.isfinite(values).all():
        return False
    steps = np.diff(values.astype(float))
    if (steps < 0).any() or (usual := np.median(steps)) == 0:
        return False
    return bool(np.mean(np.abs(steps - usual) <= 0.02 * usual) >= 0.9)

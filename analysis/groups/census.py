"""Every tag in use at every sample: its members, how it had fared, and who stayed."""

from dataclasses import dataclass

import numpy as np

from analysis.estimates import ratio
from analysis.groups.games import games_in, recorded_cycles, require
from des_socsim.trace import Trace


@dataclass(frozen=True)
class Census:
    """A row for each tag at each sample where it had members, ordered by tag and then sample."""

    tag: np.ndarray
    sample: np.ndarray
    size: np.ndarray
    games: np.ndarray  # played under this tag since the sample before, and logged
    mutual: np.ndarray  # how many of those were mutual cooperation
    stayed: np.ndarray  # members who have the tag at the next sample too; 0 at the last
    every: float  # cycles between samples
    samples: int

    @property
    def times(self) -> np.ndarray:
        """Each sample's time in cycles since the start, so cycle 0 ends at 1."""
        return self.in_cycles(np.arange(1, self.samples + 1))

    def in_cycles(self, intervals: np.ndarray) -> np.ndarray:
        """Numbers of sampling intervals as cycles, rounded so that 3 × 0.1 equals 0.3."""
        return np.round(intervals * self.every, 12)

    @property
    def cooperation(self) -> np.ndarray:
        """The share of mutual cooperation before the sample, and NaN without games."""
        return ratio(self.mutual, self.games)

    @property
    def next_size(self) -> np.ndarray:
        """The tag's members at the next sample; 0 at the last."""
        goes_on = (np.diff(self.tag) == 0) & (np.diff(self.sample) == 1)
        return np.append(self.size[1:] * goes_on, 0)


def take_census(trace: Trace) -> Census:
    """Count the groups of a trace that has a game log."""
    require(trace, "first_tag")
    games = games_in(trace, range(recorded_cycles(trace)[-1] + 1))
    samples = len(trace["tag"])
    held = trace["tag"].astype(np.int64) * samples + np.arange(samples)[:, np.newaxis]
    rows, size = np.unique(held, return_counts=True)
    played = games.tags * samples + np.searchsorted(trace["sample_time"], games.time, side="right")

    def count(keys: np.ndarray) -> np.ndarray:
        keys = np.sort(keys, axis=None)
        return np.searchsorted(keys, rows, side="right") - np.searchsorted(keys, rows)

    return Census(
        tag=rows // samples,
        sample=rows % samples,
        size=size,
        games=count(played),
        mutual=count(played[:, games.mutual]),
        stayed=count(held[:-1][held[1:] == held[:-1] + 1]),
        every=trace.recording["every"],
        samples=samples,
    )

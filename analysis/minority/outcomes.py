"""A whole game in a few numbers, for sweeps over parameters."""

import numpy as np

from analysis.minority.patterns import turn_patterns
from des_socsim.trace import Trace


def game_outcomes(trace: Trace) -> dict[str, float]:
    """The share of turns that are itinerant and that have each pattern, and two means over steps.

    `mean_winners` is the size of the minority. `volatility` is the mean square of the sum of all
    moves, divided by the number of agents: 1 if all toss coins, and less if they do better.
    """
    patterns = turn_patterns(trace)
    agents, winners = trace.parameters["agents"], trace["winners"]
    squares = [np.mean((agents - 2.0 * turn) ** 2) for turn in winners]
    return {
        "share_itinerant": float(patterns.itinerant.mean()),
        **{f"share_{name}": count / len(winners) for name, count in patterns.tally().items()},
        "mean_winners": float(winners.mean()),
        "volatility": float(np.mean(squares)) / agents,
    }

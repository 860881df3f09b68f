"""Two experiments on what makes the minority game itinerant.

1. Itinerant turns have many agents with aperiodic moves. Which is the cause? Swap the stimuli of
   itinerant and calm turns, and see whether the aperiodic moves go with the agents or the stimulus.
2. Vary the number of hidden units, as Sato and Hashimoto (2007, §5.3) ask.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.dynamics.repetition import find_repetitions
from analysis.minority.patterns import turn_patterns
from analysis.minority.summary import summarise_game
from des_socsim.files import atomic_write, check_writable
from des_socsim.minority.model import MinorityGame
from des_socsim.minority.replay import replay


def aperiodic_agents(trace, turn, sides_of):
    """How many agents of `turn` move aperiodically when told the sides of turn `sides_of`."""
    moves = replay(trace, turn, stimulus=trace["minority"][sides_of]).moves
    periods = find_repetitions(moves[len(moves) // 2 :].T, max_period=500, max_transient=0).period
    return np.count_nonzero(periods == 0)


def swap_stimuli(seeds, turns):
    """Pair each itinerant turn with the nearest calm one, whose side is fixed or periodic."""
    rows = []
    for seed in seeds:
        trace = MinorityGame(seed=seed).run(turns)
        patterns = turn_patterns(trace)
        calm = np.flatnonzero(patterns.pattern != "f")
        for turn in np.flatnonzero(patterns.itinerant):
            pair = {"calm": calm[np.abs(calm - turn).argmin()], "itinerant": turn}
            rows += [
                (agents, sides, aperiodic_agents(trace, pair[agents], pair[sides]))
                for agents in pair
                for sides in pair
            ]
    counts = pd.DataFrame(rows, columns=["agents from", "stimulus from", "aperiodic"])
    return counts.groupby(["agents from", "stimulus from"])["aperiodic"].agg(
        ["count", "mean", "std"]
    )


def vary_hidden(sizes, seeds, turns):
    """The share of turns of each kind, and the mean number of agents of two types."""
    rows = {}
    for hidden in sizes:
        games = (MinorityGame({"hidden": hidden}, seed=seed).run(turns) for seed in seeds)
        table = pd.concat(summarise_game(trace).to_frame() for trace in games)
        rows[hidden] = {
            "fixed side": table["pattern"].isin(list("abc")).mean(),
            "periodic side": table["pattern"].isin(list("de")).mean(),
            "aperiodic side": table["pattern"].eq("f").mean(),
            "itinerant": table["itinerant"].mean(),
            "quasiperiodic agents": table["quasiperiodic"].mean(),
            "chaotic agents": table["chaotic"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("hidden")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(), help="a folder for the tables")
    parser.add_argument("--quick", action="store_true", help="few seeds, turns and sizes")
    parser.add_argument("--overwrite", action="store_true", help="replace existing tables")
    options = parser.parse_args()

    paths = [options.out / name for name in ("minority_swap.csv", "minority_hidden.csv")]
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for path in paths:
            check_writable(path, overwrite=options.overwrite)
    except OSError as error:
        parser.error(str(error))

    if options.quick:
        tables = swap_stimuli([0], 100), vary_hidden([2, 5], [0], 30)
    else:
        tables = swap_stimuli(range(10), 300), vary_hidden([1, 2, 3, 5, 10, 20], range(3), 150)
    titles = "Agents with aperiodic moves, of 101", "Shares of turns, and agents a turn"
    for title, table, path in zip(titles, tables, paths, strict=True):
        with atomic_write(path, overwrite=options.overwrite) as draft:
            table.to_csv(draft)
        print(f"{title}\n{table.round(3).to_string()}\nsaved {path}\n")


if __name__ == "__main__":
    main()

"""Cooperation rises when agents prefer partners with their own tag, and fails when they do not."""

import argparse
from pathlib import Path

import numpy as np

from analysis.figures.style import BLUE, ORANGE, new_figure, save_figure
from des_socsim import StereoLab

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default=Path(), help="the folder to write to")
parser.add_argument("--quick", action="store_true", help="5 seeds instead of 40")
parser.add_argument("--overwrite", action="store_true", help="replace an earlier figure")
arguments = parser.parse_args()
arguments.out.mkdir(parents=True, exist_ok=True)
seeds = range(5 if arguments.quick else 40)

figure = new_figure(7, 3.6)
ax = figure.subplots()
for game_bias, colour, label in ((0.88, BLUE, "with tag bias"), (0.0, ORANGE, "without")):
    societies = (StereoLab({"game_bias": game_bias}, seed=seed) for seed in seeds)
    cooperation = np.array([society.run(cycles=100)["cooperation"] for society in societies])
    low, median, high = np.percentile(cooperation, [10, 50, 90], axis=0)
    ax.plot(median, color=colour, label=f"{label} (game_bias = {game_bias:g})")
    ax.fill_between(range(100), low, high, color=colour, alpha=0.2, linewidth=0)
    print(f"game_bias = {game_bias:<5g} mean final cooperation {cooperation[:, -1].mean():.2f}")

ax.set(xlabel="cycle", ylabel="share of games in which both cooperate", xlim=(0, 99), ylim=(0, 1))
ax.set_title(f"StereoLab: median and 10–90% range over {len(seeds)} seeds")
ax.legend(loc=(0.55, 0.55), frameon=False)
save_figure(figure, arguments.out / "tag_bias.png", overwrite=arguments.overwrite)
print(f"saved {arguments.out / 'tag_bias.png'}")

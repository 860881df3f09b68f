"""Cooperation rises when agents prefer partners with their own tag, and fails when they do not."""

import numpy as np

from analysis.figures.style import BLUE, ORANGE, new_figure, save_figure
from analysis.scripting import output_path, run_script, script_parser
from des_socsim import StereoLab


def main() -> None:
    args = script_parser(__doc__, quick="5 seeds instead of 40").parse_args()
    path = output_path(args, "tag_bias.png")
    seeds = range(5 if args.quick else 40)

    figure = new_figure(7, 3.6)
    ax = figure.subplots()
    for game_bias, colour, label in ((0.88, BLUE, "with tag bias"), (0.0, ORANGE, "without")):
        societies = (StereoLab({"game_bias": game_bias}, seed=seed) for seed in seeds)
        cooperation = np.array([society.run(cycles=100)["cooperation"] for society in societies])
        low, median, high = np.percentile(cooperation, [10, 50, 90], axis=0)
        ax.plot(median, color=colour, label=f"{label} (game_bias = {game_bias:g})")
        ax.fill_between(range(100), low, high, color=colour, alpha=0.2, linewidth=0)
        print(f"game_bias = {game_bias:<5g} mean final cooperation {cooperation[:, -1].mean():.2f}")

    ax.set(xlabel="cycle", ylabel="share of games in which both cooperate")
    ax.set(xlim=(0, 99), ylim=(0, 1))
    ax.set_title(f"StereoLab: median and 10–90% range over {len(seeds)} seeds")
    ax.legend(loc=(0.55, 0.55), frameon=False)
    save_figure(figure, path, overwrite=args.overwrite)
    print(f"saved {path}")


if __name__ == "__main__":
    run_script(main)

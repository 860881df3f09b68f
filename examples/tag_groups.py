"""The life of tag groups, and a test of Hales' hypothesis (2002, §4.2) about them."""

import argparse
from pathlib import Path

from analysis import analyse_groups, group_selection, save_network
from analysis.figures.groups import plot_selection, plot_survival
from analysis.figures.groups_animation import save_animation
from analysis.figures.groups_sheet import group_sheet
from analysis.figures.style import new_figure, save_figure
from analysis.groups.selection import OUTCOMES
from des_socsim import StereoLab
from des_socsim.files import check_writable


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder to write to")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier files")
    parser.add_argument("--quick", action="store_true", help="4 seeds of 30 cycles, not 50 of 100")
    args = parser.parse_args()
    seeds, cycles, frames = (4, 30, 10) if args.quick else (50, 100, 200)
    args.out.mkdir(parents=True, exist_ok=True)
    names = ("groups.png", "groups.gif", "groups.gexf", "group-selection.png")
    sheet, animation, network, test = paths = [args.out / name for name in names]
    for path in paths:
        check_writable(path, overwrite=args.overwrite)

    # Most groups live for less than a cycle, so sample the agents ten times in each.
    trace = StereoLab(seed=1, every=0.1).run(cycles)
    groups = analyse_groups(trace)
    print(groups)
    save_figure(group_sheet(groups), sheet, overwrite=args.overwrite)
    save_animation(trace, animation, frames=frames, overwrite=args.overwrite)
    save_network(groups.network, network, overwrite=args.overwrite)

    selection = group_selection(seeds=seeds, cycles=cycles)
    print(f"\n{selection}")
    figure = new_figure(11, 7)
    first, *others = figure.subplots(2, 3).flat
    plot_survival(groups.lives, ax=first)
    for outcome, ax in zip(OUTCOMES, others, strict=True):
        plot_selection(selection, outcome, ax=ax)
    save_figure(figure, test, overwrite=args.overwrite)


if __name__ == "__main__":
    main()

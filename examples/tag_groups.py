"""The life of tag groups, and a test of Hales' hypothesis (2002, §4.2) about them."""

from analysis import analyse_groups, group_selection, save_network
from analysis.figures.groups import plot_selection, plot_survival
from analysis.figures.groups_animation import save_animation
from analysis.figures.groups_sheet import group_sheet
from analysis.figures.style import new_figure, save_figure
from analysis.groups.selection import OUTCOMES
from analysis.scripting import output_path, run_script, script_parser
from des_socsim import StereoLab


def main() -> None:
    args = script_parser(__doc__, quick="4 seeds of 30 cycles, not 50 of 100").parse_args()
    seeds, cycles, frames = (4, 30, 10) if args.quick else (50, 100, 200)
    names = ("groups.png", "groups.gif", "groups.gexf", "group-selection.png")
    sheet, animation, network, test = (output_path(args, name) for name in names)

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
    run_script(main)

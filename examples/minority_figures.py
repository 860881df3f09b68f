"""Draw figures like Sato and Hashimoto's Figs 3 to 6, from turns and agents found in one game."""

import numpy as np

from analysis import find_stretches, state_machine, summarise_game
from analysis.figures.minority import plot_itinerancy, plot_machine, plot_strategy, plot_winners
from analysis.figures.style import new_figure, save_figure
from analysis.minority.patterns import PATTERNS
from analysis.scripting import output_path, run_script, script_parser
from des_socsim import MinorityGame


def six_patterns(game):
    """Fig. 3: for each pattern, the turn whose winners take the most values at its end."""
    figure = new_figure(11, 8)
    variety = np.array([len(np.unique(winners[-50:])) for winners in game.trace["winners"]])
    for ax, (name, (side, winners)) in zip(
        figure.subplots(3, 2).flat, PATTERNS.items(), strict=True
    ):
        turns = np.flatnonzero(game.patterns.pattern == name)
        if len(turns):
            turn = turns[variety[turns].argmax()]
            plot_winners(game.trace, turn, ax=ax)
            ax.set_title(f"({name}) {side} side, {winners} winners: turn {turn}")
        else:
            ax.set_axis_off()
            ax.set_title(f"({name}) does not occur in this game")
    return figure


def itinerancy(game):
    """Fig. 4: the itinerant turn with the most different cycles, in four parts."""
    if not game.itinerant_turns:
        return None
    sides = game.trace["minority"]
    cycles = {t: {s.cycle for s in find_stretches(sides[t])} for t in game.itinerant_turns}
    turn = max(cycles, key=lambda turn: len(cycles[turn]))
    figure, part = new_figure(11, 9), sides.shape[1] // 4
    for i, ax in enumerate(figure.subplots(4)):
        plot_itinerancy(game.trace, turn, slice(i * part, (i + 1) * part), ax=ax)
        if i:
            ax.set_title("")
    return figure


def strategies(game):
    """Fig. 5: a machine with two states, and a quasiperiodic agent that hears both sides."""
    alternating = game.patterns.side_period[:, np.newaxis] == 2
    moves, types = game.agents.move_period, game.agents.type
    machines = np.argwhere(alternating & (game.agents.output_period == 2) & (moves == 2))
    curves = np.argwhere(alternating & (types == "quasiperiodic") & (moves == 0))
    if not (len(machines) and len(curves)):
        return None
    figure = new_figure(13, 4.6)
    plot_strategy(game.trace, *machines[0], ax=figure.add_subplot(131, projection="3d"))
    plot_machine(state_machine(game.trace, *machines[0]), ax=figure.add_subplot(132))
    plot_strategy(game.trace, *curves[0], ax=figure.add_subplot(133, projection="3d"))
    return figure


def learning(game):
    """Fig. 6: four turns of the most chaotic agent under a fixed side, and of a regular one."""
    fixed = game.patterns.side_period[:, np.newaxis] == 1
    chaos = np.where(fixed & (game.agents.type == "chaotic"), game.agents.exponent, 0)
    if not chaos.any():
        return None
    turn, chaotic = np.unravel_index(chaos.argmax(), chaos.shape)
    regular = game.agents.output_period[turn].argmax()
    first = np.clip(turn - 1, 0, len(chaos) - 4)
    figure = new_figure(16, 8.4)
    rows = figure.subplots(2, 4, subplot_kw={"projection": "3d"})
    for agent, axes in zip((chaotic, regular), rows, strict=True):
        for shown, ax in enumerate(axes, first):
            plot_strategy(game.trace, shown, agent, units=(2, 3), ax=ax)
            kind, exponent = game.agents.type[shown, agent], game.agents.exponent[shown, agent]
            ax.set_title(f"Agent {agent}, turn {shown}\n{kind}, exponent {exponent:.2f}")
    return figure


def main() -> None:
    parser = script_parser(__doc__, quick="play 80 turns, not 300")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the game")
    args = parser.parse_args()

    drawings = (six_patterns, itinerancy, strategies, learning)
    paths = [output_path(args, f"minority_{draw.__name__}.png") for draw in drawings]

    game = summarise_game(MinorityGame(seed=args.seed).run(80 if args.quick else 300))
    print(game, end="\n\n")
    for draw, path in zip(drawings, paths, strict=True):
        if figure := draw(game):
            save_figure(figure, path, overwrite=args.overwrite)
        print(f"saved {path}" if figure else f"no turn suits {path.name}; try another --seed")


if __name__ == "__main__":
    run_script(main)

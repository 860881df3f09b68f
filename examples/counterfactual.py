"""What if agents stopped choosing partners by tag? And what if just one bit were different?"""

from analysis import damage_spreading, intervention_effect
from analysis.figures.counterfactual import plot_damage, plot_intervention
from analysis.figures.style import new_figure, save_figure
from analysis.scripting import output_path, run_script, script_parser
from des_socsim import StereoLab


def main() -> None:
    args = script_parser(__doc__, quick="8 societies, not 100").parse_args()
    path = output_path(args, "counterfactual.png")

    societies = [StereoLab(seed=seed, record="macro") for seed in range(8 if args.quick else 100)]
    for society in societies:
        society.run(cycles=100)

    # Both experiments fork the societies, and leave them as they are.
    effect = intervention_effect(societies, {"game_bias": 0.0}, duration=100)
    damage = damage_spreading(societies)
    print(f"{effect}\n\n{damage}")

    figure = new_figure(11, 4)
    left, right = figure.subplots(1, 2)
    plot_intervention(effect, ax=left).set_title("Without tag bias in games")
    plot_damage(damage, ax=right).set_title("With one tag bit flipped")
    save_figure(figure, path, overwrite=args.overwrite)


if __name__ == "__main__":
    run_script(main)

"""What if agents stopped choosing partners by tag? And what if just one bit were different?"""

import argparse
from pathlib import Path

from analysis import damage_spreading, intervention_effect
from analysis.figures.counterfactual import plot_damage, plot_intervention
from analysis.figures.style import check_figure_path, new_figure, save_figure
from des_socsim import StereoLab


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder to write to")
    parser.add_argument("--overwrite", action="store_true", help="replace the figure")
    parser.add_argument("--quick", action="store_true", help="8 societies, not 100")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    path = args.out / "counterfactual.png"
    check_figure_path(path, overwrite=args.overwrite)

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
    main()

"""StereoLab against the same model in Mesa, and `sample` against Mesa's `batch_run`.

Mesa gets the rules of `plain_stereolab.py` in a tight loop. A step is a whole cycle, so it pays for
its scheduling and its data collector only once in 10·N games, and it needs no grid.
"""

import argparse
import tempfile
from dataclasses import fields
from pathlib import Path

import mesa

from benchmarks.plain_stereolab import PlainSociety
from benchmarks.timing import seconds, wall_seconds
from des_socsim import StereoLabParams
from des_socsim.explore import PAPER_SPACE, load_study, sample

WORKERS = 2


class Resident(mesa.Agent):
    def __init__(self, model, newborn):
        super().__init__(model)
        for field in fields(newborn):
            setattr(self, field.name, getattr(newborn, field.name))


class MesaStereoLab(mesa.Model):
    """It records each cycle's cooperation and, with `micro`, each agent's tag and territory."""

    def __init__(self, params, seed=0, cycles=100, micro=False):
        super().__init__(rng=seed)
        self.cycles, self.society = cycles, PlainSociety(StereoLabParams.of(params), seed)
        self.society.agents = [Resident(self, agent) for agent in self.society.agents]
        self.datacollector = mesa.DataCollector(
            model_reporters={"cooperation": lambda model: model.society.cooperation[-1]},
            agent_reporters={"tag": "tag", "territory": "territory"} if micro else None,
        )

    def step(self):
        society, rand = self.society, self.random.random
        params, cooperation = society.params, society.cooperation
        game_rate, culture_rate, move_rate = params.game_rate, params.culture_rate, params.move_rate
        while len(cooperation) < self.steps:
            if rand() < game_rate:
                society.game()
            if rand() < culture_rate:
                society.culture()
            if rand() < move_rate:
                society.move()
        self.datacollector.collect(self)
        self.running = self.steps < self.cycles


def run_in_mesa(params, seed, cycles, micro=False):
    model = MesaStereoLab(params, seed, cycles, micro)
    model.run_model()
    return model.datacollector


def compare_runs(points, cycles, seed):
    # Imported here so that Mesa's workers, which import this file, do not pay for numba.
    from benchmarks.stereolab_speed import grid_points, simulate

    print(f"| {points} grid points × {cycles} cycles | Mesa (s) | des-socsim (s) | Ratio |")
    print("|---|--:|--:|--:|")
    for title, record in (("the society's series", "macro"), ("each agent's too", "micro")):
        theirs = ours = 0.0
        for number, params in enumerate(grid_points(points, seed)):
            simulate(params, number, 1)  # load the kernels for this size of mind
            theirs += seconds(run_in_mesa, params, number, cycles, record == "micro")
            ours += seconds(simulate, params, number, cycles, record)
        print(f"| {title} | {theirs:.1f} | {ours:.3f} | {theirs / ours:.0f}× |")


def compare_studies(runs, cycles, seed):
    """Both start their own workers. Mesa makes the runs of the smaller sample."""
    common = {"cycles": cycles, "seed": seed, "workers": WORKERS, "progress": False}
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: Path(folder, f"{count}.db") for count in (runs, 50 * runs)}
        ours = {
            count: wall_seconds(sample, "stereolab", points=count, out=path, **common)
            for count, path in paths.items()
        }
        table = load_study(paths[runs])
    points = table.loc[table["error"].isna(), list(PAPER_SPACE)].to_dict("records")
    theirs = wall_seconds(
        mesa.batch_run,
        MesaStereoLab,
        {"params": points, "cycles": cycles},
        number_processes=WORKERS,
        max_steps=cycles,
        display_progress=False,
    )
    rows = [("Mesa's `batch_run`", len(points), theirs), *(("`sample`", *r) for r in ours.items())]
    print(f"\n| {cycles} cycles, {WORKERS} workers | Runs | Seconds | Runs a second | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for name, count, spent in rows:
        ratio = count / spent / (len(points) / theirs)
        print(f"| {name} | {count:,} | {spent:.1f} | {count / spent:.1f} | {ratio:.0f}× |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=6, help="of the comparison of single runs")
    parser.add_argument("--runs", type=int, default=16, help="of Mesa's batch")
    parser.add_argument("--cycles", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2002)
    options = parser.parse_args()
    compare_runs(options.points, options.cycles, options.seed)
    compare_studies(options.runs, options.cycles, options.seed)


if __name__ == "__main__":
    main()

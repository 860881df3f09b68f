"""A model of your own on the clock, swept and classified: fashion, with contrarians and polls.

Agents revise their style at random moments. Conformists adopt the style that led the last poll,
and contrarians the other. When do the polls settle, when do they swing, and when do they wander?
"""

import numpy as np

from analysis import classify_series, find_regions
from analysis.figures.space import plot_heat_map
from analysis.figures.style import save_figure
from analysis.scripting import output_path, run_script, script_parser
from des_socsim.clock import Clock
from des_socsim.explore import Integer, Real, sample

SPACE = {
    "contrarians": Real(0, 1),  # a share of the agents
    "poll_interval": Integer(20, 2000),  # time units
    "revision_rate": 0.5,  # the probability that someone revises in a time unit
    "agents": 51,
}


class Fashion:
    def __init__(self, params, seed):
        self.rng = np.random.default_rng(seed)
        agents = params["agents"]
        self.is_contrarian = np.arange(agents) < round(params["contrarians"] * agents)
        self.wears_hat = self.rng.random(agents) < 0.5
        self.polls = []
        self.env = Clock(self.revise, {"revision": params["revision_rate"]}, seed=seed)
        self.env.process(self.pollster(params["poll_interval"]))

    def revise(self, start, firings):
        """Apply the revisions of some time units at once. No poll falls among them."""
        agents = len(self.wears_hat)
        revising = (self.rng.random(np.count_nonzero(firings)) * agents).astype(int)
        hats_lead = self.polls[-1] > agents / 2
        self.wears_hat[revising] = self.is_contrarian[revising] != hats_lead
        return len(firings)

    def pollster(self, interval):
        """An ordinary SimPy process. It sees the exact state whenever it wakes."""
        while True:
            self.polls.append(int(self.wears_hat.sum()))
            yield self.env.timeout(interval)


def outcomes(params, seed):
    model = Fashion(params, seed)
    model.env.run(until=200 * params["poll_interval"])
    polls = np.array(model.polls)
    swing = float(np.abs(np.diff(polls)).mean())
    return {"regime": classify_series(polls).regime, "swing": swing}


def main() -> None:
    args = script_parser(__doc__, quick="200 points in place of 2,000").parse_args()
    points = 200 if args.quick else 2000
    figure = output_path(args, f"fashion-{points}.png")
    path = figure.with_suffix(".db")

    # One run here shows a mistake with its traceback, and compiles what the workers will need.
    print("one run:", outcomes(SPACE | {"contrarians": 0.8, "poll_interval": 100}, seed=1))
    runs = sample(outcomes, SPACE, points=points, method="sobol", seed=1, out=path).to_frame()
    print(find_regions(runs, "regime"))
    ax = plot_heat_map(runs, "contrarians", "poll_interval", "regime")
    save_figure(ax.figure, figure, overwrite=args.overwrite)


if __name__ == "__main__":
    run_script(main)

"""Whole runs against independent implementations, and against what the paper found."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.plain_stereolab import run_plain
from des_socsim import StereoLab, StereoLabParams

CASES = json.loads((Path(__file__).parents[1] / "data/stereolab-means.json").read_text())["cases"]


def cooperation(params, seeds, cycles):
    runs = (StereoLab(params, seed=seed, record="macro").run(cycles) for seed in range(seeds))
    return np.array([trace["cooperation"] for trace in runs])


@pytest.mark.parametrize("case", CASES)
def test_means_match_an_independent_implementation(case):
    means = cooperation(case["params"], 300, 20)[:, 10:].mean(axis=1)
    error = case["sd"] * np.sqrt(1 / case["runs"] + 1 / len(means))
    assert means.mean() == pytest.approx(case["mean"], abs=4 * error)


@pytest.mark.parametrize(
    "changes",
    [
        {"P": 0.3, "T": 2.5, "PT": 4},
        {"S": 40, "VG": 0, "VC": 0.05, "FM": 0.02, "MT": 0.5},
        {"M": 1, "B": 3, "BF": 0},
        {"M": 18, "B": 4, "CI": 0.8},
    ],
)
def test_means_match_plain_simpy_away_from_the_papers_grid(changes):
    params = StereoLabParams(**{"N": 20, "S": 20, "TG": 20, "TC": 5} | changes)
    plain = np.array([run_plain(params, seed, 6) for seed in range(40)]).mean(axis=1)
    ours = cooperation(params, 400, 6).mean(axis=1)
    error = ours.std() * np.sqrt(1 / len(plain) + 1 / len(ours))
    assert ours.mean() == pytest.approx(plain.mean(), abs=4 * error)


def test_cooperation_needs_tag_bias():
    biased = cooperation({}, 20, 100)[:, -1].mean()
    unbiased = cooperation({"game_bias": 0}, 20, 100)[:, -1].mean()
    assert biased > 0.8
    assert unbiased < biased - 0.4

"""Files of format 1 open whole in every release. Never write these fixtures again."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from des_socsim import load_study, load_trace, replay
from des_socsim.explore import rerun

FIXTURES = Path(__file__).parents[1] / "data/format-1"


@pytest.mark.parametrize("model", ["stereolab", "minority"])
def test_every_stored_array_is_in_the_trace(model):
    trace = load_trace(FIXTURES / f"{model}.npz")
    assert (trace.model, trace.seed, trace.version) == (model, 1, "0.1.0")
    with np.load(FIXTURES / f"{model}.npz") as stored:
        for name in set(stored) - {"des_socsim"}:
            np.testing.assert_array_equal(trace[name], stored[name], strict=True)
    for level in {series.level for series in trace.series.values()}:
        assert len(trace.to_frame(level))


def test_a_stereolab_trace():
    trace = load_trace(FIXTURES / "stereolab.npz")
    assert (trace.parameters["agents"], trace.parameters["game_bias"]) == (6, 0.88)
    assert (trace["cooperation"] * 60).tolist() == pytest.approx([12, 13, 10])
    assert trace["tag"][-1].tolist() == [93, 114, 50, 116, 101, 73]
    assert trace.interventions == [
        {"time": 246, "cycle": 2, "set": {"game_bias": 0.0}},
        {"time": 246, "cycle": 2, "agent": 0, "set_agent": {"tag": 5}},
    ]


def test_a_minority_trace_still_replays():
    trace = load_trace(FIXTURES / "minority.npz")
    assert trace["winners"].sum(axis=1).tolist() == [120, 0]
    assert trace["minority"].sum(axis=1).tolist() == [120, -120]
    assert [change["time"] for change in trace.interventions] == [150]
    assert np.array_equal(replay(trace, 0).states[-1], trace["states"][1])


def test_a_studys_runs_can_be_made_again(tmp_path):
    """Resuming a study depends on this, so StereoLab's random numbers must not change."""
    study = shutil.copy(FIXTURES / "study.db", tmp_path)
    outcomes = [rerun(study, run)["cooperation"][-1] for run in range(4)]
    assert outcomes == load_study(study)["cooperation"].tolist()


def test_a_study(tmp_path):
    runs = load_study(shutil.copy(FIXTURES / "study.db", tmp_path))
    assert runs["seed"].tolist() == [1260819375, 1336335900, 3968789132, 371516486]
    assert runs["tag_bits"].tolist() == [4, 3, 2, 2]
    assert runs["game_bias"][3] == 0.8443562172326324
    assert (runs["cooperation"] * 60).tolist() == pytest.approx([14, 6, 48, 14])
    assert runs["error"].isna().all()
    assert (runs.attrs["seed"], runs.attrs["fixed"]["agents"]) == (1, 6)

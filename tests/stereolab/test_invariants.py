import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from des_socsim import StereoLab

SHARES = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)


@st.composite
def parameters(draw):
    bits = draw(st.integers(1, 16))
    values = {name: draw(SHARES) for name in "PM MT MS CI CR FC BF BG BC VG VC P".split()}  # noqa: SIM905
    return values | {
        "N": draw(st.integers(2, 120)),
        "S": draw(st.integers(1, 120)),
        "B": bits,
        "M": draw(st.integers(1, min(32, 3**bits))),
        "FG": draw(st.floats(0.1, 1)),
        "FM": draw(st.floats(0.1, 1)),
        "TG": draw(st.integers(0, 300)),
        "TC": draw(st.integers(0, 300)),
        "acceptance": draw(st.sampled_from(["sender_higher", "against_confidence"])),
        "confidence_update": draw(st.sampled_from(["additive", "multiplicative"])),
    }


def assert_sound(society, first_tags):
    params, rules = society.params, society.rules
    patterns = np.sort(rules["care"].astype(int) << 16 | rules["value"], axis=1)
    assert (np.diff(patterns, axis=1) > 0).all()
    assert not rules["care"][:, 0].any()
    assert not (rules["value"] & ~rules["care"]).any()
    assert max(rules["care"].max(), society.tags.max()) < 2**params.tag_bits
    assert not ((society.tags ^ first_tags) % 2**params.fixed_bits).any()
    assert society.territories.max() < params.territories
    for values in (rules["p"], rules["q"], rules["confidence"], society.tag_confidence):
        assert ((values >= 0) & (values <= 1)).all()


@given(parameters(), st.integers(0, 2**64))
def test_a_society_stays_sound(params, seed):
    society = StereoLab(params, seed=seed)
    first_tags = society.tags
    assert_sound(society, first_tags)
    society.run(3)
    assert_sound(society, first_tags)


def test_the_largest_minds_stay_sound():
    society = StereoLab({"B": 16, "M": 32, "BF": 0, "MT": 0.5}, seed=0)
    first_tags = society.tags
    society.run(3)
    assert_sound(society, first_tags)
    assert np.bitwise_or.reduce(society.tags ^ first_tags) == 2**16 - 1


@given(parameters(), st.integers(0, 2**64))
def test_the_log_adds_up_to_the_macro_and_micro_series(params, seed):
    trace = StereoLab(params, seed=seed).run(2)
    games = trace.to_frame("games")
    mutual = games.first_cooperated & games.second_cooperated
    assert np.allclose(mutual.groupby(games.game_cycle).mean(), trace["cooperation"])
    assert (games["first"] != games["second"]).all()
    assert (np.diff(games.game_time) > 0).all()
    assert np.array_equal(games.groupby("game_cycle").game_time.max() + 1, trace["time"])
    assert [len(set(tags)) for tags in trace["tag"]] == trace["tag_groups"].tolist()
    last = games[games.game_cycle == 1]
    moves = [
        *last.first_cooperated[last["first"] == 0],
        *last.second_cooperated[last["second"] == 0],
    ]
    if moves:
        assert np.isclose(np.mean(moves), trace["cooperative_share"][1, 0])


@given(st.integers(2, 400), st.integers(1, 3000), SHARES, st.integers(0, 99))
def test_partners_are_always_within_the_window(agents, places, window, seed):
    params = {"N": agents, "S": places, "VG": window**4}
    society = StereoLab(params, seed=seed)
    society.env.run(until=5 * agents)  # let the moves shuffle the seats
    society.set_agent(0, territory=int(society.territories[1]))
    society.set(move_rate=0)
    homes, now = society.territories, society.env.now
    log = society.run(1)
    apart = np.abs(homes[log["first"]] - homes[log["second"]])[log["game_time"] >= now]
    assert np.minimum(apart, places - apart).max() <= society.params.radius(window**4)

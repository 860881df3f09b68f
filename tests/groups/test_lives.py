import numpy as np
import pytest
from scipy.stats import CensoredData, ecdf

from analysis.groups.census import take_census
from analysis.groups.lives import group_lives
from analysis.groups.selection import OUTCOMES, group_selection, selection_effects
from des_socsim import InputError, StereoLab


def test_a_tag_that_is_born_again_lives_twice(spelled):
    tags = [[1, 1, 2, 3], [1, 1, 1, 3], [1, 2, 2, 3], [1, 1, 4, 3], [1, 1, 1, 1]]
    games = [[(0, 1, "C", 1, 1, "C")], [(0, 1, "C", 3, 3, "D")], [], [], [(0, 1, "D", 1, 1, "D")]]
    table = group_lives(spelled(tags, games)).table
    assert table.drop(columns="label").fillna(-1).to_numpy().tolist() == [
        # tag, birth, peak, dissolution, lifetime, peak size, cooperation, founding, alive
        [1, 1, 2, 3, 2, 3, 2 / 3, True, False],
        [2, 3, 3, 4, 1, 2, -1, False, False],
        [1, 4, 5, -1, 1, 4, 0, False, True],
    ]


def test_survival_is_scipys_kaplan_meier(trace):
    lives = group_lives(trace)
    born = lives.table.query("not founding")
    assert born["alive"].any()
    expected = ecdf(CensoredData.right_censored(born["lifetime"], born["alive"])).sf
    survival = lives.survival()
    np.testing.assert_allclose(survival, expected.evaluate(survival.index))
    assert expected.evaluate(lives.median_lifetime) <= 0.5
    assert expected.evaluate(lives.median_lifetime - 0.5) > 0.5


def test_no_groups_and_immortal_groups():
    trace = StereoLab({"N": 20, "B": 2, "BF": 1}, seed=0).run(5)
    assert "No tag had 21" in str(group_lives(trace, min_size=21))
    lives = group_lives(trace)
    assert lives.table[["founding", "alive"]].all(axis=None)
    assert np.isnan(lives.median_lifetime)
    assert np.isnan(list(selection_effects(trace).values())).all()


@pytest.mark.parametrize("every", [0.1, 1, 3])
def test_the_census_agrees_with_a_plain_count(every):
    trace = StereoLab({"N": 12, "B": 3}, seed=4, every=every).run(6)
    census, tags, time = take_census(trace), trace["tag"], trace["game_time"]
    bounds = [0, *trace["sample_time"]]
    futures = {ahead: census.members_after(ahead) for ahead in (1, 4)}
    assert census.size.sum() == tags.size
    assert census.times[-1] == 6
    for row, (tag, sample) in enumerate(zip(census.tag, census.sample, strict=True)):
        during = (bounds[sample] <= time) & (time < bounds[sample + 1])
        games = sum((trace[side][during] == tag).sum() for side in ("first_tag", "second_tag"))
        assert census.games[row] == games
        for ahead, (stayed, arrived) in futures.items():
            later = tags[sample + ahead : sample + ahead + 1] == tag
            assert stayed[row] == (later & (tags[sample] == tag)).sum()
            assert arrived[row] == (later & (tags[sample] != tag)).sum()


def staged(spelled, cooperates):
    """Groups 0 and 1 (two members) and 2 and 3 (three); each cycle some lose one to a free tag."""
    founded, generator = np.array([0, 0, 1, 1, 2, 2, 2, 3, 3, 3]), np.random.default_rng(0)
    leavers, tags, games = [0, 2, 4, 7], [], []
    for _ in range(300):
        doomed = generator.random(4) < [0.2, 0.2, 0.8, 0.8]
        thinned = founded.copy()
        thinned[leavers] += 4 * doomed
        moves = ["DC"[bool(cooperates(group, doomed[group]))] for group in range(4)]
        games += [[(a, g, moves[g], a + 1, g, moves[g]) for g, a in enumerate(leavers)], []]
        tags += [founded, thinned]
    return selection_effects(spelled(tags, games), horizon=1)


def test_effects_of_a_staged_history(spelled):
    effects = staged(spelled, lambda group, doomed: not doomed)
    assert 1 / 3 < effects["retention"] < 1 / 2
    assert effects["recruitment"] == pytest.approx(0)
    assert 0.3 < effects["survival"] < 0.7  # only the pairs die of losing one
    assert effects["remaining_life"] == effects["survival"]


def test_size_does_not_pass_for_cooperation(spelled):
    """Small groups cooperate more and are safer, but for unrelated reasons."""
    chance = np.random.default_rng(1)
    effects = staged(spelled, lambda group, doomed: chance.random() < (0.8, 0.2)[group // 2])
    assert effects["retention"] == pytest.approx(0, abs=0.06)


def test_at_the_defaults_cooperation_keeps_groups_together():
    found = group_selection(seeds=6, cycles=40)
    for outcome in ("retention", "survival", "remaining_life"):
        assert found.effect(outcome).sign == found.excess(outcome).sign == 1
    assert "kept more of their members, and more so than in the control" in found._repr_html_()


def test_there_is_no_effect_where_payoffs_cannot_act():
    found = group_selection({"confidence_gain": 0, "confidence_loss": 0}, seeds=8, cycles=40)
    for outcome in OUTCOMES:
        value, low, high = found.effect(outcome)
        assert abs(value) < high - low < 0.2


@pytest.mark.parametrize("bad", [{"seeds": 1}, {"horizon": 0}, {"min_size": 0}, {"every": 0.3}])
def test_bad_options(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        group_selection({"N": 5}, cycles=2, **bad)

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from des_socsim import InputError
from des_socsim.explore.dimensions import (
    Categorical,
    Integer,
    Real,
    Stepped,
    describe,
    from_description,
)
from des_socsim.explore.spaces import PAPER_SPACE, load_space

EVERY_KIND = {
    "size": Integer(2, 5),
    "rate": Real(0, 1),
    "scale": Real(0.001, 10, log=True),
    "share": Stepped(0, 1, 0.25),
    "rule": Categorical(["copy", "vote"]),
}


def test_the_papers_grid_has_the_size_that_it_states():
    assert math.prod(map(len, PAPER_SPACE.values())) == 5 * 9 * 10**3 * 11**12


def test_steps_are_decimal_and_reach_their_end():
    assert list(Stepped(0, 1, 0.1)) == [i / 10 for i in range(11)]
    assert list(Stepped(0, 1, 0.3)) == [0, 0.3, 0.6, 0.9]
    assert list(Stepped(11, 31, 10)) == [11, 21, 31]
    assert list(Stepped(0, 1, 1 / 6))[-1] == pytest.approx(1)
    assert list(Stepped(0, 1, 1 / 11))[-1] == 1


def test_levels_of_a_real_range():
    assert Real(0, 0.3).levels(4).choices == (0, 0.1, 0.2, 0.3)
    assert Real(0.001, 1, log=True).levels(4).choices == (0.001, 0.01, 0.1, 1)


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300), st.floats(0, 1))
def test_a_real_value_stays_in_its_range(low, high, share):
    low, high = sorted((low, high))
    high = max(high, math.nextafter(low, math.inf))
    assert low <= Real(low, high).at(share) <= high


def test_each_whole_number_gets_the_same_share():
    drawn = [Integer(4, 8).at((i + 0.5) / 100) for i in range(100)]
    assert np.bincount(drawn)[4:].tolist() == [20] * 5


@pytest.mark.parametrize("dimension", EVERY_KIND.values())
def test_a_description_gives_the_dimension_back(dimension):
    assert from_description(describe(dimension)) == dimension


def test_toml_says_what_python_says(tmp_path):
    path = tmp_path / "space.toml"
    path.write_text(
        "size = { integer = [2, 5] }\nrate = { real = [0, 1] }\nheld = 3\n"
        "scale = { real = [0.001, 10], log = true }\nshare = { stepped = [0, 1, 0.25] }\n"
        'rule = ["copy", "vote"]\n'
    )
    assert load_space(path) == EVERY_KIND | {"held": 3}


def test_numpy_values_become_plain():
    space = load_space({"a": np.arange(2), "b": np.float32(0.5), "c": Integer(*np.arange(2))})
    assert [type(v) for v in (space["a"][0], space["b"], space["c"].high)] == [int, float, int]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"integer": [5, 2]}, "empty range"),
        ({"real": [1, 1]}, "empty range"),
        ({"stepped": [1, 0, 0.1]}, "empty range"),
        ({"stepped": [0, 1, 0]}, "step above 0"),
        ({"stepped": [0, 1, 1e-300]}, "use a real range"),
        ({"integer": [0.5, 2]}, "whole numbers"),
        ({"real": [0, 1], "log": True}, "start above 0"),
        ({"real": [0, math.inf]}, "not a finite number"),
        ({"real": ["0", "1"]}, "needs numbers"),
        ({"low": 0, "high": 1}, "is not a range; write"),
        ([], "empty"),
        ([1, 2, 1], "repeats"),
        ([0, 1], "range or choices"),
        ((0, 1), "range or choices"),
        (None, "not a finite number"),
    ],
)
def test_a_bad_entry_is_named(entry, message):
    with pytest.raises(InputError, match=f"^rate: .*{message}"):
        load_space({"rate": entry})

import numpy as np
import pytest
from scipy import stats

from des_socsim import InputError
from des_socsim.explore.climbing import Climb
from des_socsim.explore.designs import Grid, Sample
from des_socsim.explore.dimensions import Categorical, Integer, Real
from des_socsim.explore.spaces import PAPER_SPACE

SQUARE = {"x": Real(0, 1), "y": Real(0, 1)}


def points_of(design):
    return np.array([run.point for run in design.starts()])


def walk(design, function):
    """Every run of a design, with `function(point)` as its outcomes."""
    waiting, made = list(design.starts()), {}
    while waiting:
        run = waiting.pop()
        made[run.number] = run.point
        waiting += design.after(run, function(run.point))
    return [made[number] for number in range(design.runs)]


def test_a_grid_has_every_combination_with_its_replicates():
    design = Grid({"n": Integer(1, 2), "x": Real(0, 1), "c": Categorical(["a"])}, 0, 3, 2)
    expected = [[n, x, "a"] for n in (1, 2) for x in (0, 0.5, 1) for _ in range(2)]
    assert [run.point for run in design.starts()] == expected


def test_random_points_are_uniform_and_independent():
    points = points_of(Sample(SQUARE, 1, "random", 3000, 1))
    cells = np.histogram2d(*points.T, bins=5, range=[(0, 1)] * 2)[0]
    assert len(points) == 3000
    assert stats.chisquare(cells.ravel()).pvalue > 0.01


def test_a_latin_hypercube_has_one_point_in_each_stratum():
    points = points_of(Sample(SQUARE, 1, "latin", 2500, 1))
    assert (np.arange(2500) == np.sort((points * 2500).astype(int), axis=0).T).all()
    assert abs(np.corrcoef(points.T)[0, 1]) < 0.06


def test_sobol_points_fill_every_cell():
    points = points_of(Sample(SQUARE, 1, "sobol", 4096, 1))
    assert (np.histogram2d(*points.T, bins=64, range=[(0, 1)] * 2)[0] == 1).all()


@pytest.mark.parametrize("method", ["random", "latin", "sobol"])
def test_the_seed_decides_the_points(method):
    first, again, other = (points_of(Sample(SQUARE, seed, method, 5, 1)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()


def test_no_two_runs_share_a_seed_and_studies_hardly_do():
    one, other = (
        set(map(Sample(SQUARE, seed, "random", 1, 1).seed_of, range(100_000))) for seed in (1, 2)
    )
    assert len(one) == 100_000
    assert min(one) >= 0 and max(one) < 2**32
    assert len(one & other) < 12  # chance gives 2.3


@pytest.mark.parametrize("minimise", [False, True])
def test_a_climb_finds_a_summit_that_random_points_would_miss(minimise):
    space, sign = {name: Integer(0, 4) for name in "abcdefgh"}, -1 if minimise else 1
    design = Climb(space, 1, "height", 3, 400, 2, 1, minimise)
    points = walk(design, lambda point: {"height": -sign * sum(abs(v - 3) for v in point)})
    assert [points[i] for i in (400, 401, 802, 1205)] == [[3] * 8] * 4


def test_a_step_changes_few_parameters_of_the_best_point():
    points = np.array(walk(Climb(PAPER_SPACE, 1, "h", 1, 50, 0, None, False), lambda _: {"h": 1}))
    assert (points != points[0]).sum(axis=1).max() == 3


def test_a_climb_leaves_a_region_where_runs_fail():
    design = Climb(SQUARE, 1, "h", 5, 100, 1, 1, False)
    points = walk(design, lambda point: {"h": 1} if min(point) > 0.7 else None)
    assert min(min(point) for point in points[100::101]) > 0.7


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Grid(PAPER_SPACE, 0, None, 1), "the limit is"),
        (lambda: Grid(SQUARE, 0, None, 1), "x is a real range"),
        (lambda: Sample({}, 0, "random", 5, 1), "varies 0 parameters"),
        (lambda: Sample(SQUARE, 0, "random", 0, 1), "points is 0"),
        (lambda: Sample(SQUARE, -1, "random", 5, 1), "seed is -1"),
        (lambda: Climb(SQUARE, 0, "h", 1, 1, 1, 3, False), "redraw is 3"),
    ],
)
def test_impossible_designs_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()

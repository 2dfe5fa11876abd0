"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs

LESSON = "adaptive-rates"
says = Says(LESSON)


def share_covered(run):
    distance = np.linalg.norm(run.path, axis=1)
    return 1 - distance / distance[0]


def test_adagrad_steps_diagonally_and_arrives_without_crossing_the_floor():
    descent, adagrad = runs(LESSON, 1)
    along, across = abs(descent.path[1] - descent.path[0])
    assert across / along == says(1, "19 times")
    assert adagrad.path[1] - adagrad.path[0] == pytest.approx([1, -1])
    assert adagrad.path[:, 1].min() >= 0
    assert (adagrad.status, descent.status) == ("converged", "max_steps")


@pytest.mark.parametrize("kappa", [1, 1000])
def test_adagrads_path_ignores_the_condition_number(kappa):
    assert runs(LESSON, 1, params={"kappa": kappa})[1].path == pytest.approx(runs(LESSON, 1)[1].path, abs=1e-8)


def test_adagrad_stalls_where_rmsprop_arrives():
    rmsprop, adagrad = runs(LESSON, 2)
    assert share_covered(rmsprop)[-1] > 0.98
    assert 0.25 < share_covered(adagrad)[-1] < says.exactly(2, "less than a third")
    lengths = np.linalg.norm(np.diff(adagrad.path, axis=0), axis=1)
    assert 0 < lengths[-1] < lengths[99] < lengths[0] * says.exactly(2, "less than a tenth")
    assert runs(LESSON, 2, every_run={"lr": says.exactly(2, "a rate of 1")})[1].status == "converged"


def test_twice_the_distance_costs_adagrad_about_four_times_the_steps():
    covered = share_covered(runs(LESSON, 2)[1])
    farther, longer = says.exactly(2, "twice the distance costs about four times")
    assert covered[37 * longer] / covered[37] == pytest.approx(farther, abs=0.1)


def test_rmsprop_arrives_first_and_is_thrown_out():
    rmsprop, adagrad = runs(LESSON, 3)
    assert 0 < np.argmax(rmsprop.loss < 1e-4) < np.argmax(adagrad.loss < 1e-4)
    assert (rmsprop.status, adagrad.status) == ("hovering", "converged")
    y = rmsprop.path[-20:, 1]
    assert np.all(y[1:] * y[:-1] < 0)
    assert abs(y).mean() == pytest.approx(0.25, abs=0.03)


def test_a_falling_rate_lets_rmsprop_settle():
    assert runs(LESSON, 3, every_run={"schedule": "cosine"})[0].loss[-1] < 1e-6


def test_epsilon_is_adadeltas_rate():
    fast, slow = runs(LESSON, 4)
    assert share_covered(fast)[-1] > 0.98
    assert share_covered(slow)[-1] == says(4, "about a quarter")
    assert fast.path[1] - fast.path[0] == pytest.approx(
        says.exactly(4, "ten times longer") * (slow.path[1] - slow.path[0]), rel=1e-3
    )
    assert abs(np.diff(slow.path, axis=0)).max() < 2 * abs(slow.path[1] - slow.path[0]).max()


def test_turning_the_valley_hurts_only_the_adaptive_methods():
    descent, adagrad, rmsprop = runs(LESSON, 5)
    descent_before, adagrad_before = runs(LESSON, 1)
    assert descent.loss == pytest.approx(descent_before.loss, rel=1e-5)
    assert adagrad.loss[-1] > says.exactly(5, "over a million times") * adagrad_before.loss[-1]
    assert descent.loss[-1] < adagrad.loss[-1] / 2 < rmsprop.loss[-1] < adagrad.loss[-1]


def test_both_win_again_with_no_rotation():
    descent, *adaptive = runs(LESSON, 5, params={"theta": says.exactly(5, "rotation to 0")})
    assert all(run.loss[-1] < descent.loss[-1] / 1000 for run in adaptive)

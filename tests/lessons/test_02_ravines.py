"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs, scene

LESSON = "ravines"
says = Says(LESSON)


def steps_to_get_ten_times_closer(run):
    distance = np.linalg.norm(run.path, axis=1)
    return np.flatnonzero(distance <= distance[0] / says.exactly(3, "ten times closer"))[0]


def test_each_step_changes_sides_and_gains_little_along_the_floor():
    (run,) = runs(LESSON, 1)
    factors = [says.exactly(1, "floor it is 0.925"), says.exactly(1, "that is −0.875")]
    assert run.path[1:] == pytest.approx(run.path[:-1] * factors)
    assert 1 - factors[0] == says(1, "gains only 7.5%")
    assert list((1 - np.array(factors)) / run.lr[0]) == says(1, "curvature 1 along its floor and 25 across")
    along, across = np.abs(run.path[1] - run.path[0])
    assert across > 9 * along
    assert [run.lr[0], run.loss[-1]] == says(2, "0.075 did, at a loss of about 0.02")


def test_a_lower_rate_crawls_and_a_higher_one_climbs_the_walls():
    higher, lower = runs(LESSON, 2)
    assert runs(LESSON, 1)[0].loss[-1] < lower.loss[-1] < higher.loss[0] < higher.loss[-1]
    assert lower.path[1:] == pytest.approx(lower.path[:-1] * [1 - says.exactly(2, "4% a step"), 0])
    assert higher.path[1:] == pytest.approx(higher.path[:-1] * [0.919, -1.025])
    two, curvature, limit = says.exactly(2, "2/25 = 0.08")
    assert two / curvature == limit
    assert abs(runs(LESSON, 2, every_run={"lr": limit})[0].path[:, 1]) == pytest.approx(1.5)


def test_four_times_the_condition_number_takes_four_times_the_steps():
    (narrow,) = runs(LESSON, 3)
    kappa, steps = says.exactly(3, r"\kappa = 25$, it takes 29 steps")
    (wide,) = runs(LESSON, 3, params={"kappa": kappa}, every_run={"lr": 2 / (kappa + 1)})
    assert steps_to_get_ten_times_closer(wide) == steps
    needed = steps_to_get_ten_times_closer(narrow)
    assert [needed, needed / steps] == says(3, "takes 116, four times as many")
    assert (
        narrow.loss[0] / narrow.loss[needed - 1]
        < says.exactly(3, "a hundredfold")
        < narrow.loss[0] / narrow.loss[needed]
    )
    assert abs(narrow.path[1:] / narrow.path[:-1]) == pytest.approx(99 / 101, abs=1e-5)


def test_tuning_cannot_help_much():
    for lr in np.linspace(0.015, 0.0205, 23):
        assert np.linalg.norm(runs(LESSON, 3, every_run={"lr": lr})[0].path, axis=1)[:110].min() > 0.427


def test_a_raw_feature_gets_its_slope_right_long_before_its_height():
    (run,) = runs(LESSON, 4)
    error = run.path - runs(LESSON, 4, steps=1000)[0].path[-1]
    curvatures = np.array([says.exactly(4, "curvature is 25"), says.exactly(4, "a constant 1")])
    assert error[1:] == pytest.approx(error[:-1] * (1 - run.lr[0] * curvatures))
    assert curvatures[0] ** 0.5 == says(4, "five times as much")
    assert scene(LESSON, 4).batch_size == says(4, "16 points")
    assert abs(error[-1, 0]) < 0.01
    assert error[-1, 1] < error[0, 1] * says.exactly(4, "more than a third of its way") < 0


def test_a_normalised_feature_gives_the_same_line_in_one_step():
    (run,) = runs(LESSON, 5)
    assert run.path[1] == pytest.approx(runs(LESSON, 4, steps=1000)[0].path[-1] * [5, 1])


def test_the_rate_diverges_past_a_scale_of_about_one_point_four():
    edge = says.exactly(5, "past about 1.4")
    below, above = (runs(LESSON, 5, params={"s": scale})[0].loss for scale in (edge, edge + 0.05))
    assert below[-1] < below[-2]
    assert above[-1] > above[-2]

"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

import talweg
from lesson_numbers import Says
from lesson_steps import runs, scene

LESSON = "minima-saddles-plateaus"
says = Says(LESSON)


def test_the_dip_holds_the_run():
    (run,) = runs(LESSON, 1)
    assert run.status == "converged"
    assert run.loss[-1] == says(1, "a loss of 0.185")


@pytest.mark.parametrize(
    "change", [{"params": {"d": says.exactly(1, "depth to 0.3")}}, {"start": says.exactly(1, "(-3, 3)")}]
)
def test_a_shallower_dip_or_another_start_gets_past(change):
    assert runs(LESSON, 1, **change)[0].loss[-1] == pytest.approx(says.exactly(1, "have had 0"), abs=1e-3)


def test_the_deepest_minimum_gets_hardly_more_starts_than_the_shallowest():
    found = talweg.basins(scene(LESSON, 2), resolution=256)
    deepest, _, _, _ = found.minima
    assert max(deepest["x"], deepest["y"]) < 0
    shares = [np.mean(found.runs[0].minimum == index) for index in range(4)]
    assert [shares[0], shares[-1]] == [says(2, "about 27%"), says(2, "about 23%")]


def test_the_saddle_looks_like_the_end_while_y_grows_a_tenth_a_step():
    (run,) = runs(LESSON, 3)
    y = run.path[:, 1]
    first, last, level = says.exactly(3, "step 40 to step 110 the loss stays at 0.25")
    assert run.loss[int(first) : int(last) + 1] == pytest.approx(level, abs=0.001)
    growth = 1 + says.exactly(3, "10% a step")
    assert y[1:111] == pytest.approx(growth * y[:110], rel=1e-3)
    assert [-np.log(y[0]) / np.log(growth), 1] == says(3, "145 such steps to turn a millionth into 1")
    assert run.path[-1] == pytest.approx([0, 1], abs=1e-3)


def test_without_noise_the_run_on_the_line_stays_on_the_saddle():
    assert runs(LESSON, 4, noise=0)[0].status == "saddle"


@pytest.mark.parametrize("seed", [0, 1000, 2000])
def test_noise_frees_every_copy_and_carries_none_back(seed):
    cloud = talweg.cloud(scene(LESSON, 4, seed=seed), copies=300)
    y = cloud.runs[0].path[:, :, 1]
    assert abs(y[:, -1]) == pytest.approx(1, abs=0.2)
    assert np.mean(y[:, -1] > 0) == says(4, "About half")
    assert np.mean(abs(y[:, cloud.frames == says.exactly(4, "by step 50")]) > 0.5) > 0.75
    assert not np.any((y.max(axis=1) > 0.5) & (y.min(axis=1) < -0.5))


def test_adam_crosses_the_plateau_long_before_descent():
    adam, descent = runs(LESSON, 5)
    assert descent.gradient_norm[0] == says(5, "start is 0.003")
    assert descent.lr[0] / adam.lr[0] == says(5, "six times smaller")
    assert [np.argmax(run.loss < says.exactly(5, "below 0.01")) for run in (adam, descent)] == says(
        5, "in 52 steps, against 361"
    )
    steps, share = says.exactly(5, "after 200 steps it has covered less than a tenth")
    assert (1 - descent.path[int(steps)] / descent.path[0] < share).all()
    assert abs(adam.path[1] - adam.path[0]) == pytest.approx(0.05, rel=1e-4)


def test_descent_cannot_rest_in_the_well_above_a_rate_of_two():
    rates = says.exactly(5, "above 2") + np.array([-0.1, 0.1])
    assert [runs(LESSON, 5, every_run={"lr": lr})[1].status for lr in rates] == ["converged", "hovering"]

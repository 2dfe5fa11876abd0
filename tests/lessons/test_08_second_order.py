"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

import talweg
from lesson_numbers import Says
from lesson_steps import over_seeds, runs, scene

LESSON = "second-order"
says = Says(LESSON)
TURN = np.radians(30)
ALONG, ACROSS = np.array([np.cos(TURN), np.sin(TURN)]), np.array([-np.sin(TURN), np.cos(TURN)])
HESSIAN = np.outer(ALONG, ALONG) + 10 * np.outer(ACROSS, ACROSS)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("change", [{}, {"params": {"kappa": 1000, "theta": -70}}, {"start": [3, 3]}])
def test_newton_needs_one_step(change):
    assert runs(LESSON, 1, **change)[0].path[1] == pytest.approx([0, 0], abs=1e-9)


def test_newton_goes_uphill_along_y_to_the_saddle():
    descent, newton = runs(LESSON, 2)
    assert descent.path[-1] == pytest.approx([0, 1], abs=1e-3)
    assert newton.status == "saddle"
    assert newton.loss[1] < newton.loss[2]


def test_saddle_free_newton_reaches_the_minimum_in_three_steps():
    newton = scene(LESSON, 2).runs[1].model_dump() | {"saddle_free": True}
    (run,) = runs(LESSON, 2, runs=[newton])
    assert (run.status, run.settled) == ("converged", says(2, "in three steps"))
    assert run.path[-1] == pytest.approx([0, 1])


def test_bfgs_learns_the_steep_direction_then_the_gentle_one():
    (run,) = runs(LESSON, 3)
    moves = np.diff(run.path, axis=0)
    assert unit(moves[0]) == pytest.approx(-unit(HESSIAN @ run.path[0]))
    assert np.all(abs(unit(moves[:2]) @ ACROSS) > 0.95)
    assert unit(moves[2]) @ ALONG > 0.99
    assert np.linalg.norm(moves, axis=1).argmin() == 2
    assert np.linalg.norm(run.path[-1]) < says.exactly(3, "within 0.03")


def test_the_model_behind_the_last_bfgs_step_is_close_to_the_true_curvature():
    (run,) = runs(LESSON, 3)
    moves = np.diff(run.path, axis=0)
    first = HESSIAN @ moves[0]
    model = np.eye(2) * (first @ first) / (first @ moves[0])
    for move in moves[:3]:
        change, expected = HESSIAN @ move, model @ move
        model += np.outer(change, change) / (change @ move) - np.outer(expected, expected) / (expected @ move)
    assert model @ moves[3] == pytest.approx(-HESSIAN @ run.path[3])
    assert model == pytest.approx(HESSIAN, rel=0.1)


def test_both_need_about_fifty_gradients_and_descent_over_ten_thousand():
    *learners, descent = runs(LESSON, 4)
    most, low = says.exactly(4, "under 55 gradients to bring the loss below $10^{-8}")
    for run in learners:
        arrival = np.flatnonzero(run.loss < low)[0]
        assert most - 10 <= run.evaluations[arrival] < most
        assert run.loss[arrival - 8] > 1e-4
    assert np.linalg.norm(descent.path - descent.path[0], axis=1).max() < 0.25
    steps = says.exactly(4, "over 10,000 steps")
    assert runs(LESSON, 4, runs=[scene(LESSON, 4).runs[2].model_dump()], steps=steps)[0].loss.min() > low


def test_lbfgs_needs_five_exact_steps():
    assert runs(LESSON, 5, noise=0)[0].settled == says(5, "five steps")


@pytest.mark.parametrize("seed", [0, 1000, 2000])
def test_with_noise_lbfgs_gets_near_first_and_ends_over_three_times_higher(seed):
    clouds = talweg.cloud(scene(LESSON, 5, seed=seed), copies=100)
    lbfgs, sgd = (run.bands[clouds.quantiles.index(0.5)] for run in clouds.runs)
    assert lbfgs[10] < sgd[10]
    assert lbfgs[-50:].mean() > 0.8 * lbfgs[20:70].mean()
    assert lbfgs[-1] > says.exactly(5, "over three times") * sgd[-1]


def test_near_the_minimum_the_difference_of_two_gradients_is_mostly_noise():
    for lbfgs, sgd in over_seeds(LESSON, 5):
        # Both runs get the same draws, and SGD's steps give them away.
        noise = -np.diff(sgd.path, axis=0) / sgd.lr[0] - sgd.path[:-1] @ HESSIAN
        true_change = np.linalg.norm(np.diff(lbfgs.path[:-1], axis=0) @ HESSIAN, axis=1)
        assert np.mean((np.linalg.norm(np.diff(noise, axis=0), axis=1) > true_change)[20:]) > 0.6

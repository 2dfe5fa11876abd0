"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs, scene
from support_probes import answer

LESSON = "line-search"
says = Says(LESSON)
TURN = np.radians(30)
ALONG, ACROSS = np.array([np.cos(TURN), np.sin(TURN)]), np.array([-np.sin(TURN), np.cos(TURN)])
HESSIAN = np.outer(ALONG, ALONG) + 10 * np.outer(ACROSS, ACROSS)


def spent_to_reach(run, loss):
    return run.evaluations[np.flatnonzero(run.loss < loss)[0]]


def test_backtracking_accepts_its_fourth_trial_and_the_step_view_shows_them_all():
    assert 2 / np.linalg.eigvalsh(HESSIAN)[-1] == says(1, "below 0.2")
    (run,), alpha = runs(LESSON, 1), says.exactly(1, "= 0.125")
    start, g = run.path[0], HESSIAN @ run.path[0]
    assert (run.path[1], run.evaluations[1]) == (pytest.approx(start - alpha * g), 4)
    arrays = answer("step", scene(LESSON, 1).model_dump(mode="json"), run=0, done=0)["arrays"]
    trials, losses = arrays["trials"].reshape(-1, 2), arrays["trials_cut"]
    np.testing.assert_allclose(trials[:4], start - np.outer([1, 0.5, 0.25, 0.125], g))
    assert np.isnan(trials[4:]).all()
    assert losses[:4] == pytest.approx(np.sum(trials[:4] @ HESSIAN * trials[:4], axis=1) / 2)
    assert losses[:3].min() > run.loss[0]
    assert arrays["enough"] == pytest.approx(run.loss[0] - 0.1 * np.linalg.norm(g) * arrays["along"])
    assert arrays["searched"] == pytest.approx(-alpha * g)


def test_a_stricter_rule_halves_again_and_the_loss_never_rises():
    (run,) = runs(LESSON, 1, every_run={"decrease": says.exactly(1, "to 0.5")})
    assert run.evaluations[1] == 5
    for first in (1e-3, 1, 1e6):
        assert np.all(np.diff(runs(LESSON, 1, steps=50, every_run={"lr": first})[0].loss) < 0)


def test_steepest_descent_turns_right_angles_at_the_worst_rate():
    (run,) = runs(LESSON, 2)
    moves = np.diff(run.path, axis=0)
    moves /= np.linalg.norm(moves, axis=1, keepdims=True)
    assert np.abs(np.sum(moves[1:] * moves[:-1], axis=1)).max() < 1e-8
    kept = run.loss[1:] / run.loss[:-1]
    assert kept == pytest.approx((9 / 11) ** 2, rel=1e-5)
    assert kept[0] == says(2, "keeps 67%")
    assert np.argmax(run.loss < run.loss[0] / says.exactly(2, "a million times")) == says(2, "35 steps")


@pytest.mark.parametrize("change", [{}, {"params": {"kappa": 1000, "theta": -70}}, {"start": [3, 3]}])
def test_conjugate_gradients_need_two_steps(change):
    assert runs(LESSON, 3, **change)[0].path[2] == pytest.approx([0, 0], abs=1e-8)


def test_the_first_step_is_steepest_descents_and_the_second_is_conjugate_to_it():
    (run,) = runs(LESSON, 3)
    first, second = np.diff(run.path, axis=0)
    assert run.path[1] == pytest.approx(runs(LESSON, 2)[0].path[1])
    assert first @ HESSIAN @ second == pytest.approx(0, abs=1e-10)


def test_in_a_curved_valley_it_is_between_steepest_descent_and_lbfgs():
    descent, conjugate, lbfgs = runs(LESSON, 4)
    low, most = says.exactly(4, "below $10^{-8}$ with under 70 gradients")
    assert most - 15 < spent_to_reach(conjugate, low) < most < descent.evaluations[-1]
    assert descent.loss[-1] > says.exactly(4, "above 1.5")
    assert spent_to_reach(lbfgs, low) < says.exactly(4, "under 55")
    assert np.median(np.diff(lbfgs.evaluations)) == 1


def test_the_simplex_follows_the_valley():
    (run,) = runs(LESSON, 5)
    low, most = says.exactly(5, "below $10^{-8}$ with under 160 losses")
    assert most - 40 < spent_to_reach(run, low) < most
    moved = np.diff(run.simplex.reshape(-1, 3, 2), axis=0).any(axis=2).sum(axis=1)
    assert np.median(moved) == 1

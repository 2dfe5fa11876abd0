"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

import talweg
from lesson_numbers import Says
from lesson_steps import runs, scene

LESSON = "momentum"
says = Says(LESSON)


def mapped(step):
    """The step's map, with the rate and the momentum of each cell."""
    shown = scene(LESSON, step)
    found = talweg.hypermap(shown, axes=[axis.model_dump() for axis in shown.view.maps.axes], resolution=48)
    return found, *np.meshgrid(found.axes["lr"], found.axes["momentum"])


def assert_stable_just_below(limit, found, lr):
    fell = (found.status != "diverged") & (found.loss < 2 * runs(LESSON, 4)[0].loss[0])
    assert fell[:-2][(lr < 0.97 * limit)[:-2]].all()
    assert not fell[lr > 1.03 * limit].any()


def test_momentum_arrives_about_six_times_sooner():
    near = says.exactly(1, "within 0.1")
    heavy, plain = (np.flatnonzero(np.linalg.norm(run.path, axis=1) > near)[-1] + 1 for run in runs(LESSON, 1))
    assert plain / heavy == says(1, "six times sooner")


def test_the_swings_die_away_and_a_steady_slope_gives_four_times_the_step():
    across = runs(LESSON, 1)[0].path[:, 1]
    assert np.count_nonzero(np.diff(np.sign(across[:30]))) > 4
    assert abs(across[30:]).max() < 0.03
    heavy, plain = (np.diff(run.path[:, 0]) for run in runs(LESSON, 1, every_run={"lr": 1e-6}))
    assert heavy[-1] / plain[-1] == pytest.approx(says.exactly(1, "four times, here"), abs=0.01)


def test_little_friction_passes_first_and_only_the_balanced_ball_rests():
    little, balanced, much = runs(LESSON, 2)
    assert little.path[:, 0].max() / -little.path[0, 0] == says(2, "67% of the way")
    assert balanced.path[:, 0].max() < 0
    assert np.all(much.path * [-1, 1] > 0)
    assert [run.status == "converged" for run in (little, balanced, much)] == [False, True, False]


def test_any_more_momentum_than_the_critical_overshoots():
    assert runs(LESSON, 2, every_run={"momentum": 0.65})[1].path[:, 0].max() > 0


def test_nesterov_swings_a_third_as_far():
    nesterov, plain = (run.path[:, 1].min() for run in runs(LESSON, 3))
    assert [plain / nesterov, plain, nesterov] == says(3, "three times as far: to $y = -1.62$, against $-0.52$")


def test_nesterov_brakes_before_it_has_crossed_the_floor():
    y = runs(LESSON, 3)[0].path[:5, 1]
    ahead = y[1:-1] + 0.9 * np.diff(y)[:-1]
    assert ahead[2] < y[3] < 0 < y[2]
    assert np.all(y[3:] > ahead[1:])


def test_momentum_raises_the_largest_safe_rate():
    found, lr, momentum = mapped(4)
    limit = says.exactly(4, "to $0.08")
    assert limit == says(4, r"above $\eta = 0.08")
    assert_stable_just_below(limit * (1 + momentum), found, lr)
    assert runs(LESSON, 4)[0].lr[0] == says(4, r"converges at $\eta = 0.1")
    almost = says.exactly(4, "stable below 1") - 0.01
    (slow,) = runs(LESSON, 4, every_run={"momentum": almost}, steps=2000)
    assert slow.loss[-1] < 1e-4 < slow.loss[100]
    assert runs(LESSON, 4)[0].status == "converged"
    assert runs(LESSON, 4, every_run={"momentum": 0})[0].status == "diverged"
    best = np.nanargmin(found.loss)
    assert [lr.flat[best], momentum.flat[best]] == pytest.approx([0.11, 0.44], rel=0.06)
    assert [found.optimum["lr"], found.optimum["momentum"]] == says(4, r"0.11$ and $\mu = 0.44")


def test_tuned_momentum_needs_twice_the_steps_for_four_times_the_condition_number():
    def steps(root):
        tuned = {"lr": 4 / (root + 1) ** 2, "momentum": ((root - 1) / (root + 1)) ** 2}
        return np.argmax(runs(LESSON, 4, params={"kappa": root**2}, every_run=tuned, steps=200)[0].loss < 1e-20)

    assert steps(10) / steps(5) == pytest.approx(2, abs=0.2)


def test_nesterov_lowers_the_largest_safe_rate():
    found, lr, momentum = mapped(5)
    limit = 0.08 * (1 + momentum) / (1 + 2 * momentum)
    assert_stable_just_below(limit, found, lr)
    assert [limit.max(), limit.min()] == says(5, "from 0.08 down to about 0.053")
    rate, heavy = says.exactly(5, r"0.1$ and $\mu = 0.5")
    assert runs(LESSON, 5, every_run={"lr": rate, "momentum": heavy})[0].status == "diverged"


def test_nesterovs_best_is_slower_but_it_forgives_a_high_momentum():
    (heavy, _, momentum), (nesterov, _, _) = mapped(4), mapped(5)
    assert np.nanmin(heavy.loss) < np.nanmin(nesterov.loss)
    high = momentum[:, 0] > 0.8
    assert np.all(np.nanmin(nesterov.loss[high], axis=1) < np.nanmin(heavy.loss[high], axis=1))

"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_networks import trainings
from lesson_numbers import Says
from lesson_steps import over_seeds, scene

LESSON = "bias-and-variance"
says = Says(LESSON)
SEEDS = range(3)


def error(run):
    return run.bias2[-1] + run.variance[-1] + run.noise[-1]


def test_a_line_errs_by_bias():
    [training] = trainings(LESSON, 1)
    assert training.plan.values["own_rows"] == says(1, "20 points")
    for [line] in over_seeds(LESSON, 1, SEEDS):
        assert line.bias2[-1] > 5 * line.variance[-1]
        assert error(line) == pytest.approx(line.member_test_loss[-1].mean(), rel=0.15)
    # The closed form: the best line through the true curve, in units of the target's variance.
    x, unit = np.linspace(-1, 1, 1001), training.plan.data.target_scaling.spread
    residual = np.sin(4 * x) - np.polyval(np.polyfit(x, np.sin(4 * x), 1), x)
    assert training.series()["bias2"][-1] == pytest.approx(residual.var() / unit**2, rel=0.2)
    assert training.series()["noise"][-1] == pytest.approx((scene(LESSON, 1).network.noise / unit) ** 2, rel=0.2)


def test_the_error_falls_and_rises_with_capacity():
    assert trainings(LESSON, 2)[2].plan.values["own_rows"] == says(2, "has 20 points")
    for line, small, large in over_seeds(LESSON, 2, SEEDS):
        assert error(small) < error(large) < error(line)
        assert max(small.bias2[-1], large.bias2[-1]) < line.bias2[-1] / 20
        assert large.variance[-1] > 1.2 * large.variance[large.step > 100].min()


def test_a_penalty_trades_variance_for_bias():
    for none, light, heavy in over_seeds(LESSON, 3, SEEDS):
        assert light.variance[-1] < 0.6 * none.variance[-1]
        assert light.bias2[-1] < none.bias2[-1] + 0.01 < heavy.bias2[-1] / 5
        assert error(light) < error(none) < error(heavy)
        assert none.noise[-1] == light.noise[-1] == heavy.noise[-1]


def test_less_data_raises_the_variance():
    more, fewer = (each.plan.values["own_rows"] for each in trainings(LESSON, 4))
    assert more == 2 * fewer
    for more, fewer in over_seeds(LESSON, 4, SEEDS):
        assert fewer.variance[-1] - more.variance[-1] > 2 * abs(fewer.bias2[-1] - more.bias2[-1])

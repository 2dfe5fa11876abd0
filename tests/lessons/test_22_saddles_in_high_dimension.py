"""Each claim of the lesson, on its own scene."""

from itertools import product

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs

LESSON = "saddles-in-high-dimension"
says = Says(LESSON)


def test_in_two_dimensions_newton_finds_a_saddle_among_nine_level_points():
    (newton,) = runs(LESSON, 1)
    assert (newton.status, newton.end) == ("saddle", pytest.approx([1, 0]))
    statuses = [runs(LESSON, 1, start=point)[0].status for point in product((-1, 0, 1), repeat=2)]
    assert [len(statuses), statuses.count("converged")] == says.exactly(1, "9 level points, 4 are minima")


def test_in_twenty_each_way_down_adds_to_the_loss():
    (newton,) = runs(LESSON, 2)
    ways = np.sum(newton.spectrum < 0)
    assert (newton.status, ways, newton.loss[-1]) == ("saddle", says(2, "8 ways down"), pytest.approx(ways / 4))
    assert (2 / 3) ** newton.end.size == says(2, "0.03%")


def test_gradient_descent_slides_off():
    descent, _ = runs(LESSON, 3)
    assert (descent.status, descent.spectrum) == ("converged", pytest.approx(np.full(20, 2)))

"""Each claim of the lesson, on its own scene. Unturned, a coordinate is the error along an eigenvector."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs

LESSON = "momentum-by-eigenvectors"
says = Says(LESSON)


def test_the_flattest_direction_is_left():
    (descent,) = runs(LESSON, 1)
    assert descent.path[1, 0] == 0
    assert descent.path[1, -1] == says(1, "keeps 99%")
    assert descent.path[-1].max() == descent.path[-1, -1] == says(1, "still has 5%")


def test_at_the_best_rate_the_two_ends_tie():
    (descent,) = runs(LESSON, 2)
    assert -descent.path[1, 0] == says(2, "keeps 98%") == descent.path[1, -1]


def test_momentum_shrinks_every_direction_alike():
    path = runs(LESSON, 3)[0].path
    # For a swinging error, e(t)² − e(t + 1) e(t − 1) is its squared amplitude times a constant.
    swing = path[1:-1] ** 2 - path[2:] * path[:-2]
    assert (swing > 0).all()
    assert np.sqrt(swing[40] / swing[39]).tolist() == [says(3, "keep 82%")] * 100


def test_adam_evens_out_the_axes_but_not_turned_eigenvectors():
    assert np.ptp(runs(LESSON, 4)[0].path, axis=1) == pytest.approx(0, abs=1e-4)
    assert np.ptp(runs(LESSON, 4, params={"rotation": 30})[0].path, axis=1).max() > 0.1

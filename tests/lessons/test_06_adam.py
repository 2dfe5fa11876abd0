"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import over_seeds, runs, scene

LESSON = "adam"
says = Says(LESSON)


def moves(run):
    """Each step along each axis, as a multiple of the rate."""
    return abs(np.diff(run.path, axis=0)) / run.lr[0]


def test_each_coordinate_moves_by_about_the_rate():
    (run,) = runs(LESSON, 1)
    slopes = run.path[:-1] * [1, 50]
    assert list(abs(slopes[0])) == says(1, "are 4 and 75")
    assert moves(run) == pytest.approx(1, abs=0.04)
    gentle, steep = np.average(slopes**2, axis=0, weights=0.999 ** np.arange(4)[::-1]) ** -0.5
    assert gentle / steep == says(1, "about 16 times")


def test_averaging_more_than_halves_the_path_and_shrinks_the_steps_near_the_bottom():
    for latest, adam in over_seeds(LESSON, 2):
        assert max(latest.loss[-20:].mean(), adam.loss[-20:].mean()) < adam.loss[0] / 8
        lengths = [np.linalg.norm(moves(run), axis=1).sum() for run in (adam, latest)]
        assert lengths[0] < lengths[1] * says.exactly(2, "less than half as long")
        assert moves(adam)[-30:].mean() == pytest.approx(0.2, abs=0.1)
    assert moves(runs(LESSON, 2)[1])[-30:].mean() < says.exactly(2, "less than a fifth")


def test_uncorrected_steps_are_too_long():
    uncorrected, corrected = runs(LESSON, 3)
    options = scene(LESSON, 3).runs[0].options
    assert [1 / (1 - options["beta1"]), (1 - options["beta2"]) ** -0.5] == [
        says(3, "is 10 times"),
        says(3, "is 32 times"),
    ]
    assert list(moves(uncorrected)[0]) == 2 * [says(3, "step is $3.2")]
    assert moves(uncorrected).max() > says.exactly(3, "pass $5")
    assert uncorrected.path[:, 0].max() > 1
    assert uncorrected.loss.min() < corrected.loss.min()
    assert moves(corrected).max() <= 1


def test_with_a_short_second_memory_uncorrected_steps_start_too_short():
    assert moves(runs(LESSON, 3, every_run={"beta2": 0.9})[0])[:5].max() < 0.7


def test_l2_spares_the_steep_weight_and_adamw_treats_both_alike():
    coupled, decoupled = runs(LESSON, 4)
    assert list(coupled.path[-1, ::-1]) == says(4, "to 2.67, while $x$ falls to 1")
    assert coupled.path[-1, 0] == pytest.approx(1, abs=0.01)
    assert decoupled.path[-1] == pytest.approx(says.exactly(4, "(2, 2)"), abs=0.01)
    assert runs(LESSON, 4, every_run={"weight_decay": 1})[1].path[-1] == pytest.approx([1, 1], abs=0.01)
    for run in runs(LESSON, 4, every_run={"weight_decay": 0}):
        assert run.path[-1] == pytest.approx(says.exactly(4, "(3, 3)"), abs=0.01)
    along_x, along_y = (runs(LESSON, 4, start=start)[0].loss[0] for start in ([4, 3], [3, 4]))
    assert along_y / along_x == says(4, "16 times as curved")

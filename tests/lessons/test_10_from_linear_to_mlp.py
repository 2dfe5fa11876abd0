"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest
from scipy.optimize import linprog

from diagrams import layers_of, pictures_of
from lesson_networks import GUESSING, boundaries, diagrams, last, sent, trainings
from lesson_numbers import Says
from lesson_steps import SEEDS, over_seeds, scene

LESSON = "from-linear-to-mlp"
says = Says(LESSON)


def is_straight(picture):
    """Whether some line has each class of the picture on its own side."""
    sure = np.abs(picture - 0.5) > 0.01
    points = np.column_stack([np.argwhere(sure), np.ones(sure.sum())])
    sides = np.sign(picture[sure] - 0.5)[:, None]
    return linprog(np.zeros(3), -sides * points, -np.ones(len(points)), bounds=(None, None)).success


@pytest.mark.parametrize("longer", [1, says.exactly(1, "ten times as many")])
def test_a_line_only_guesses_however_long_it_trains(longer):
    results = over_seeds(LESSON, 1, steps=longer * scene(LESSON, 1).steps)
    assert last(results, "loss") == pytest.approx(GUESSING, abs=0.04)
    accuracy = last(results, "test_accuracy")
    assert says(1, r"\approx 0.69") == GUESSING
    assert [np.exp(-GUESSING)] * 2 == [says(1, "Guessing gets 50%"), says(1, "answering “50%”")]
    assert accuracy.max() < 0.7
    assert accuracy.mean() == pytest.approx(0.5, abs=0.1)


def test_squares_close_the_boundary_round_the_inner_class():
    assert last(over_seeds(LESSON, 2), "test_accuracy").min() >= 0.95
    weights = np.abs(layers_of(diagrams(LESSON, 2)[0], "weight", -1)[0][0])
    assert weights[2:].min() > 10 * weights[:2].max()
    (picture,) = boundaries(LESSON, 2)
    middle = len(picture) // 2
    assert picture[middle, middle] > 0.5 > max(picture[[0, -1]].max(), picture[:, [0, -1]].max())


def test_only_three_layers_with_tanh_follow_the_spirals():
    linear, shallow, deep = last(over_seeds(LESSON, 3), "test_accuracy")
    assert deep.min() > 0.9
    assert linear.max() < 0.75
    assert shallow.max() < 0.85
    assert [is_straight(picture) for picture in boundaries(LESSON, 3)] == [True, False, False]
    units = [is_straight((1 + unit) / 2) for unit in pictures_of(diagrams(LESSON, 3)[2], -1)[2:-1]]
    assert all(units[:8])
    assert np.mean(units[8:]) < 0.25


def test_two_optimizers_fit_the_spirals_with_a_ridge_between_them():
    assert last(over_seeds(LESSON, 4), "accuracy").min() > 0.97
    for seed in SEEDS:
        (line,) = sent("line", "line", LESSON, 4, seed=seed)
        between = line["loss"][np.abs(line["position"] - 0.5) < 0.501]
        assert between.max() > says.exactly(4, "more than ten times") * max(between[0], between[-1])


def test_the_plane_holds_most_of_the_paths_but_not_all():
    assert [training.weights.shape[1] for training in trainings(LESSON, 4)] == [
        says(4, "177 weights"),
        says(4, "177 dimensions"),
    ]
    for seed in (scene(LESSON, 4).seed, 0, 1):
        (plane,) = sent("landscape", "landscape", LESSON, 4, seed=seed)
        assert says.exactly(4, "over 80%") < sum(plane["explained"]) < 0.995

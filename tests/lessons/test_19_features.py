"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from lesson_networks import last, trainings
from lesson_steps import over_seeds, runs, scene

LESSON = "features"
SEEDS = range(3)


def test_pixels_defeat_both_rates():
    for careful, bold in over_seeds(LESSON, 1, SEEDS):
        assert max(careful.test_accuracy[-1], bold.test_accuracy[-1]) < 0.45
        assert careful.loss[-1] < careful.loss[0] < bold.loss[-1] / 2


def test_hog_makes_the_landscape_gentle():
    for careful, bold in over_seeds(LESSON, 2, SEEDS):
        assert careful.test_accuracy[-1] > 0.85
        assert bold.test_accuracy[-1] > 0.95
    pixels, hog = (trainings(LESSON, step)[0].plan.data for step in (1, 2))
    # A linear model's curvature is proportional to its inputs' covariance.
    (steep, along), (gentle, _) = (np.linalg.eigh(np.cov(each.inputs[: each.train].T)) for each in (pixels, hog))
    assert steep[-1] > 20 * gentle[-1]
    assert abs(np.sign(along[:, -1]).mean()) > 0.9
    # However well it is optimised, a linear model of the pixels tests badly.
    solved = LogisticRegression(max_iter=1000).fit(pixels.inputs[: pixels.train], pixels.raw_target[: pixels.train])
    assert solved.score(pixels.inputs[pixels.train : pixels.size], pixels.raw_target[pixels.train :]) < 0.5


def test_visual_words_tell_the_shapes():
    assert (last(over_seeds(LESSON, 3, SEEDS), "test_accuracy") > 0.95).all()


def test_hog_is_blind_to_colour_and_a_histogram_is_not():
    assert last(over_seeds(LESSON, 4, SEEDS), "test_accuracy") == pytest.approx(0.25, abs=0.1)
    network = scene(LESSON, 4).network.model_dump() | {"features": "histogram"}
    assert runs(LESSON, 4, network=network)[0].test_accuracy[-1] > 0.95


def test_augmentation_tests_better():
    for plain, augmented in over_seeds(LESSON, 5, range(2)):
        assert plain.accuracy[-1] == 1
        assert augmented.test_accuracy[-1] > plain.test_accuracy[-1] + 0.04

"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from lesson_networks import last, layers, trainings
from lesson_steps import over_seeds

LESSON = "transfer"
SEEDS = range(3)


def test_the_hidden_layers_make_the_arms_linearly_separable():
    [training] = trainings(LESSON, 1)
    data = training.plan.data

    def separable(checkpoint):
        features = data.inputs[: data.size]
        for layer in layers(training, checkpoint)[:-1]:
            features = np.tanh(features @ layer["weight"] + layer["bias"])
        return LogisticRegression().fit(features, data.raw_target).score(features, data.raw_target)

    assert separable(0) < 0.8 < 0.97 < separable(-1)


def test_transfer_beats_scratch_on_few_points():
    results = over_seeds(LESSON, 2, SEEDS)
    scratch, transfer = last(results, "test_accuracy")
    assert (transfer > scratch + 0.04).all()
    assert last(results, "accuracy")[0] == pytest.approx(1)


def test_the_full_rate_forgets():
    frozen, slow, full = last(over_seeds(LESSON, 3, SEEDS), "test_accuracy")
    assert full[0] < slow[0] - 0.03
    assert full.mean() < min(frozen.mean(), slow.mean()) - 0.02


def test_the_wrong_task_hurts_and_enough_data_catches_up():
    scratch, arms, moons = last(over_seeds(LESSON, 4, SEEDS), "test_accuracy")
    assert scratch == pytest.approx(arms, abs=0.025)
    assert (moons < scratch - 0.1).all()

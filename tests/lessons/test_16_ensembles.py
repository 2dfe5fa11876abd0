"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_networks import trainings
from lesson_numbers import Says
from lesson_steps import over_seeds

LESSON = "ensembles"
says = Says(LESSON)
SEEDS = range(3)


def test_the_average_has_a_lower_loss_than_its_members_and_much_the_same_accuracy():
    for [run] in over_seeds(LESSON, 1, SEEDS):
        assert run.accuracy[-1] > run.test_accuracy[-1] + 0.05
        assert (run.test_loss <= run.member_test_loss.mean(axis=1) + 1e-6).all()
        assert run.test_loss[-1] < np.median(run.member_test_loss[-1])
        assert run.test_accuracy[-1] == pytest.approx(run.member_test_accuracy[-1].mean(), abs=0.02)


def test_bagging_makes_worse_members_and_a_better_average():
    rows = trainings(LESSON, 2)[1].plan.values["own_rows"]
    assert (1 - 1 / rows) ** rows == says(2, "about a third")
    for same, bagged in over_seeds(LESSON, 2, SEEDS):
        assert bagged.member_test_loss[-1].mean() > same.member_test_loss[-1].mean()
        assert bagged.test_loss[-1] < same.test_loss[-1]
        assert bagged.variance[-1] > 2 * same.variance[-1]


def test_small_folds_spread_the_scores():
    values = trainings(LESSON, 3)[0].plan.values
    fold = values["train_end"] - values["own_rows"]
    assert (fold, 1 / fold) == (says(3, "only 12 points"), says(3, "by 8%"))
    for [run] in over_seeds(LESSON, 3, SEEDS):
        assert np.ptp(run.fold_accuracy[-1]) > 0.08
        assert run.fold_accuracy[-1].std() > run.member_test_accuracy[-1].std()


def test_boosting_fits_what_bagging_cannot():
    for bagged, boosted in over_seeds(LESSON, 4, SEEDS):
        assert boosted.test_loss[-1] < bagged.test_loss[-1] / 2
        assert bagged.variance[-1] < bagged.bias2[-1]
        assert boosted.member_test_loss[-1, -1] < boosted.member_test_loss[-1, 0] / 2

"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_networks import GUESSING, boundaries, boundary_length, last, layers, trainings
from lesson_numbers import Says
from lesson_steps import SEEDS, over_seeds, scene

LESSON = "overfitting"
says = Says(LESSON)


def test_the_test_loss_turns_early_and_climbs_while_the_training_loss_falls():
    (training,) = trainings(LESSON, 1)
    assert (training.plan.data.train, training.plan.data.size) == (100, 100 + says.exactly(1, "Another 150"))
    assert training.weights.shape[1] > says.exactly(1, "over 1,000 weights")
    for (run,) in over_seeds(LESSON, 1):
        assert 0 < run.step[run.test_loss.argmin()] < says.exactly(1, "first 200 steps")
        assert run.test_loss[-1] > 2 * run.test_loss[0]
        assert run.loss[-1] < 0.1
        assert run.accuracy[-1] > 0.95


def test_early_stopping_wins_on_loss_with_fewer_points():
    rows = trainings(LESSON, 2)[1].plan.values["train_end"]
    assert [rows, 100 - rows] == [says(2, "only 60 points"), says(2, "sets 40 training points")]
    results = over_seeds(LESSON, 2)
    for plain, early in results:
        assert early.status == "stopped"
        assert early.steps < says.exactly(2, "within 400 steps")
        # A right answer costs less than guessing, so the rest is the price of mistakes.
        assert plain.test_loss[-1] > 2 * GUESSING
        assert early.test_loss[-1] < plain.test_loss[-1] * says.exactly(2, "less than a third")
    plain, early = last(results, "test_accuracy")
    assert 0 < np.mean(early - plain) < 0.08
    for seed in SEEDS:
        plain, early = map(boundary_length, boundaries(LESSON, 2, seed=seed))
        assert early < plain


def test_some_decay_holds_the_test_loss_down_and_much_underfits():
    for none, some, much in over_seeds(LESSON, 3):
        assert some.test_loss[-1] < much.test_loss[-1] < none.test_loss[-1]
        assert some.accuracy[-1] < 0.98
        assert some.test_loss[-1] < 1.2 * some.test_loss.min()
        assert [much.loss[-1], much.test_loss[-1]] == pytest.approx([GUESSING] * 2, abs=0.03)
    assert max(np.abs(layer["weight"]).max() for layer in layers(trainings(LESSON, 3)[2])) < 0.02
    undecided = boundaries(LESSON, 3)[2]
    assert np.ptp(undecided) < 0.01
    assert undecided.mean() == says(3, "about half for each class")


def test_noise_and_mixup_hurt_the_training_loss_and_help_the_test_loss():
    for plain, *damaged in over_seeds(LESSON, 4):
        for run in damaged:
            assert run.loss[-1] > 2 * plain.loss[-1]
            assert run.test_loss[-1] < plain.test_loss[-1] * says.exactly(4, "less than a third")
    plain, _, mixup = (np.mean(np.abs(picture - 0.5) < 0.4) for picture in boundaries(LESSON, 4))
    assert mixup > 3 * plain


def test_label_smoothing_cures_overconfidence_but_still_memorises():
    results = over_seeds(LESSON, 5)
    hard, smoothing = np.array([1, 0]), scene(LESSON, 5).runs[1].options["label_smoothing"]
    assert [*hard, *((1 - smoothing) * hard + smoothing / 2)] == says(5, "from 100% and 0% to 90% and 10%")
    assert np.exp(-results[0][1].loss[-1]) < says.exactly(5, "no more than 90% sure")
    assert results[0][1].accuracy[-1] > 0.95
    for plain, smoothed in results:
        # Adam's loss spikes now and then, and the processor's rounding decides whether the last step is in a spike.
        assert np.median(smoothed.accuracy[-10:]) > 0.95
        assert np.exp(-np.median(smoothed.loss[-10:])) == pytest.approx(0.9, abs=0.05)
        assert smoothed.test_loss[-1] < plain.test_loss[-1] * says.exactly(5, "less than a third")
    plain, smoothed = last(results, "test_accuracy")
    assert np.mean(smoothed - plain) == pytest.approx(0, abs=0.03)
    plain, smoothed = boundaries(LESSON, 5)
    assert np.abs(smoothed - 0.5).mean() < np.abs(plain - 0.5).mean()
    assert boundary_length(smoothed) > 0.8 * boundary_length(plain)

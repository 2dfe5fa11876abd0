"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from diagrams import layers_of
from lesson_networks import diagnostics, diagrams, last, layers, training_inputs, trainings
from lesson_numbers import Says
from lesson_steps import over_seeds, scene
from talweg.problems.network.regularisers import MONTE_CARLO_PASSES

LESSON = "dropout"
says = Says(LESSON)
SEEDS = range(1, 4)


def is_on(training):
    """As [digit, unit]."""
    first = layers(training)[0]
    return training_inputs(training) @ first["weight"] + first["bias"] > 0


def correlation(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def test_dropping_half_tests_best_and_nearly_all_underfits():
    assert is_on(trainings(LESSON, 1)[0]).shape == (says(1, "400 handwritten"), 128)
    assert scene(LESSON, 1).runs[1].options["input_dropout"] == says(1, "a fifth of the pixels")
    results = over_seeds(LESSON, 1, SEEDS)
    for none, half, most in results:
        assert half.test_loss[-1] < none.test_loss[-1] < most.test_loss[-1]
        assert none.loss[-1] < half.loss[-1] < 0.4 < most.loss[-1]
    none, half, _ = last(results, "test_accuracy")
    assert 0 < np.mean(half - none) < 0.02


def test_with_twenty_digits_dropout_no_longer_lowers_the_test_loss():
    results = over_seeds(LESSON, 2, SEEDS)
    none, half = last(results, "test_loss")
    assert (half > none).all()
    assert last(results, "accuracy") == pytest.approx(1)
    assert last(results, "test_accuracy") == pytest.approx(0.6, abs=0.1)


def test_max_norm_survives_a_rate_that_switches_most_units_off():
    for free, capped in over_seeds(LESSON, 3, SEEDS):
        assert min(run.test_accuracy[run.step < 100].max() for run in (free, capped)) > 0.8
        assert free.test_accuracy[-10:].mean() < 0.7
        assert capped.test_accuracy[-30:].mean() == pytest.approx(0.85, abs=0.07)
    for seed in SEEDS:
        free, capped = trainings(LESSON, 3, seed=seed)
        assert is_on(free).any(axis=0).mean() < 0.5
        free_length, capped_length = (np.linalg.norm(layers(run)[0]["weight"], axis=0) for run in (free, capped))
        assert capped_length.max() < 0.7501
        assert free_length.mean() > 2 * np.linalg.norm(layers(free, 0)[0]["weight"], axis=0).mean()


def test_a_lower_rate_beats_the_cap():
    high, low = (
        last(over_seeds(LESSON, 3, SEEDS, every_run=change), "test_accuracy")
        for change in ({}, {"lr": says.exactly(3, "rate to 0.05")})
    )
    assert (low > high[1]).all()


def test_dropout_makes_activity_sparse_and_features_less_like_their_random_start():
    def smoothness(training):
        images = layers(training)[0]["weight"].reshape(8, 8, -1)
        return correlation(images[1:], images[:-1]) + correlation(images[:, 1:], images[:, :-1])

    for seed in SEEDS:
        none, half = both = trainings(LESSON, 4, seed=seed)
        assert [is_on(run).mean() for run in both] == pytest.approx([0.65, 0.3], abs=0.06)
        kept = [correlation(layers(run, 0)[0]["weight"], layers(run)[0]["weight"]) for run in both]
        assert kept[0] > 0.65 > 0.55 > kept[1]
        assert smoothness(half) > 1.2 * smoothness(none) > 0


def test_a_link_learns_only_if_neither_of_its_units_is_dropped():
    shares = []
    for seed in SEEDS:
        (diagram,) = diagrams(LESSON, 5, seed=seed)
        for frame, kept in enumerate(diagram["units_kept"]):
            learns = layers_of(diagram, "gradient", frame)[1][0] != 0
            np.testing.assert_array_equal(learns, np.outer(kept[2:10], kept[10:]))
            shares.append(learns.mean())
    assert np.mean(shares) == says(5, "About a quarter")


def test_weight_scaling_matches_monte_carlo_in_accuracy_with_a_lower_loss():
    for sampled, scaled in over_seeds(LESSON, 6, SEEDS):
        assert scaled.test_accuracy[-1] == pytest.approx(sampled.test_accuracy[-1], abs=0.015)
        assert scaled.test_loss[-1] < sampled.test_loss[-1]
        # On the training digits both are right, so the loss measures doubt alone.
        assert min(scaled.accuracy[-1], sampled.accuracy[-1]) > 0.98
        assert sampled.loss[-1] > 2 * scaled.loss[-1]
    sampled, scaled = trainings(LESSON, 6)
    assert [says(6, "average 16 of them"), says(6, "instead of 16")] == [MONTE_CARLO_PASSES] * 2
    np.testing.assert_allclose(sampled.weights[:20], scaled.weights[:20], atol=1e-4)


def test_the_bars_of_the_units_that_are_off_are_those_of_the_weights():
    both = trainings(LESSON, 4)
    none, half = shown = [run["off"][-1] / (run["rows"] * 128) for run in diagnostics(LESSON, 4)]
    assert shown == pytest.approx([1 - is_on(run).mean() for run in both], abs=0.01)
    assert half > says.exactly(4, "over 65% are off")
    assert none < says.exactly(4, "under 40% without")
    pixels = len(layers(both[0])[0]["weight"])
    assert [pixels, pixels**0.5, pixels**0.5] == [says(4, "64 weights"), *says(4, "8×8 pixels")]

"""Each claim of the lesson, on its own scene."""

import jax
import numpy as np
import pytest

from diagrams import pictures_of
from lesson_networks import GUESSING, diagnostics, diagrams, last, layers, training_inputs, trainings
from lesson_numbers import Says
from lesson_steps import SEEDS, over_seeds, scene

LESSON = "vanishing-gradients"
says = Says(LESSON)


def first_gradients(step, **changes):
    """The norms at the start, as [run, seed, layer]."""
    found = [[run["gradient_norm"][0] for run in diagnostics(LESSON, step, seed=seed, **changes)] for seed in range(3)]
    return np.swapaxes(found, 0, 1)


def test_eight_sigmoid_layers_guess_where_one_learns():
    results = over_seeds(LESSON, 1)
    assert last(results, "accuracy")[0] == pytest.approx(0.85, abs=0.06)
    assert last(results, "loss")[1] == pytest.approx(GUESSING, abs=0.02)
    assert says(1, "guessing costs 0.69") == GUESSING


def test_ten_times_the_rate_does_not_help():
    assert (
        last(over_seeds(LESSON, 1, every_run={"lr": 0.1 * says.exactly(1, "ten times as much")}), "loss")[1].min()
        > GUESSING - 0.02
    )


def test_sigmoids_lose_three_quarters_of_the_gradient_at_each_layer_and_relu_keeps_it():
    sigmoid, relu = first_gradients(2)
    assert list((sigmoid[:, -1] / sigmoid[:, 0]) ** (1 / 8)) == 3 * [says(2, "about four times smaller")]
    assert (sigmoid[:, 0] < says.exactly(2, "less than a ten-thousandth") * sigmoid[:, -1]).all()
    assert np.abs(np.log(relu[:, 0] / relu[:, -1])).max() < np.log(3)


def test_from_the_same_weights_the_first_sigmoid_layer_stays_put_and_relu_learns():
    for seed in SEEDS:
        sigmoid, relu = trainings(LESSON, 2, seed=seed)
        assert np.array_equal(sigmoid.weights[0], relu.weights[0])
        assert layers(sigmoid)[0]["weight"] == pytest.approx(layers(sigmoid, 0)[0]["weight"], abs=0.005)
    assert last(over_seeds(LESSON, 2), "test_accuracy")[1].min() > 0.95


def test_small_weights_shrink_the_signal_and_every_gradient():
    assert pictures_of(diagrams(LESSON, 3)[0], -1)[-49:-1].max() < 0.02
    assert last(over_seeds(LESSON, 3), "loss") == pytest.approx(GUESSING, abs=0.02)
    for seed in SEEDS:
        (training,) = trainings(LESSON, 3, seed=seed)
        signal = inputs = training_inputs(training)
        for layer in layers(training, 0)[:-1]:
            signal = np.maximum(0, signal @ layer["weight"])
        assert (np.mean(signal**2) / np.mean(inputs**2)) ** (1 / 16) == pytest.approx(0.3, abs=0.07)
        assert np.mean(inputs @ layers(training, 0)[0]["weight"] <= 0) == says(3, "about half of the units")
        for before, after in zip(layers(training, 0), layers(training, 1), strict=True):
            gradient = (before["weight"] - after["weight"]) / training.plan.values["lr"]
            assert np.linalg.norm(gradient) < 1e-3


def test_full_size_weights_or_batch_normalisation_rescue_relu():
    full_size = scene(LESSON, 3).network.model_dump() | {"init_scale": says.exactly(3, "scale to 1")}
    for remedy in ({"network": full_size}, {"every_run": {"batch_norm": True}}):
        assert last(over_seeds(LESSON, 3, **remedy), "test_accuracy").min() > 0.9


def test_batch_normalisation_brings_the_gradient_to_the_first_sigmoid_layer():
    plain, normalised = first_gradients(4)
    assert (normalised[:, 0] > says.exactly(4, "over ten thousand times") * plain[:, 0]).all()
    accuracy = last(over_seeds(LESSON, 4), "test_accuracy")[1]
    assert accuracy.min() > 0.75
    assert np.median(accuracy) > 0.9


def test_the_slopes_of_the_two_activations():
    steepest = jax.vmap(jax.grad(jax.nn.sigmoid))(np.linspace(-5, 5, 101)).max()
    assert np.divide(*says.exactly(2, "at most $1/4")) == np.divide(*says.exactly(4, "at most $1/4")) == steepest
    assert jax.grad(jax.nn.relu)(0.5) == says(2, "is 1 wherever")

"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from diagrams import layers_of, sizes_of
from lesson_networks import diagrams, last, layers, trainings
from lesson_numbers import Says
from lesson_steps import SEEDS, over_seeds, scene
from talweg.problems.network.seeding import batches

LESSON = "backpropagation"
says = Says(LESSON)


def test_three_edges_fence_in_the_centre_and_two_cannot():
    two, three = last(over_seeds(LESSON, 1), "accuracy")
    assert two.max() < 0.9
    assert min(three[0], np.median(three)) > 0.98


def test_a_links_gradient_is_the_signal_behind_it_times_the_blame_ahead():
    for seed in SEEDS:
        (diagram,), (training,) = diagrams(LESSON, 2, seed=seed), trainings(LESSON, 2, seed=seed)
        data, idle = training.plan.data, []
        for done, (row,) in enumerate(batches(seed, data.train, 1, 0, 20)):
            first, second, _ = layers(training, done)
            signal = np.maximum(0, data.inputs[row] @ first["weight"] + first["bias"])
            is_on = signal @ second["weight"] + second["bias"] > 0
            (_, earlier, _), (gradient, blame, _), _ = layers_of(diagram, "gradient", done + 1)
            np.testing.assert_allclose(gradient, np.outer(signal, blame), rtol=1e-3, atol=1e-7)
            np.testing.assert_allclose(earlier, (signal > 0) * (second["weight"] @ blame), rtol=1e-3, atol=1e-7)
            np.testing.assert_array_equal(gradient != 0, np.outer(signal > 0, is_on))
            idle.append(np.mean(gradient == 0))
        assert min(np.mean(idle), idle[-1]) > 0.5


def test_units_that_start_equal_stay_equal_and_random_ones_share_the_work():
    for seed in SEEDS:
        (diagram,) = diagrams(LESSON, 3, seed=seed)
        edges = layers_of(diagram, "weight", -1)[0][0]
        assert np.ptp(edges, axis=1).max() < 1e-4 < 1 < np.abs(edges).max()
    assert last(over_seeds(LESSON, 3), "accuracy").max() < 0.7
    network = scene(LESSON, 3).network.model_dump() | {"init_scale": says.exactly(3, "scale to 1")}
    assert last(over_seeds(LESSON, 3, network=network), "accuracy").min() > 0.98


def test_adam_evens_out_the_steps_that_sgd_leaves_to_fade():
    ratios = []
    for seed in SEEDS:
        sgd, adam = diagrams(LESSON, 4, seed=seed)
        np.testing.assert_array_equal(sgd["gradient"][1], adam["gradient"][1])
        moves = sizes_of(sgd, "update", 1)
        assert moves == pytest.approx(0.1 * sizes_of(sgd, "gradient", 1), rel=0.01)
        ratios.append(moves[-1] / moves[0])
        steps = np.abs(np.hstack([matrix.ravel() for matrix, *_ in layers_of(adam, "update", 1)]))
        assert np.mean(np.abs(steps / says.exactly(4, "by the rate, 0.01") - 1) < 0.05) > 0.95
    assert min(ratios[0], np.median(ratios)) > says.exactly(4, "over a hundred times")


def test_a_high_rate_kills_units_and_no_gradient_reaches_them_unless_they_leak():
    for seed in SEEDS:
        modest, high = diagrams(LESSON, 5, seed=seed)
        dead = (high["active"][-3:] == 0).all(axis=0)
        assert dead.mean() > says.exactly(5, "more than a third") > (modest["active"][-1] == 0).mean()
        assert not np.hstack([matrix.any(axis=0) for matrix, *_ in layers_of(high, "gradient", -1)[:2]])[dead].any()
    assert last(over_seeds(LESSON, 5), "accuracy").min() > 0.98
    _, leaky = diagrams(LESSON, 5, every_run={"activation": "leaky_relu"})
    assert all(matrix.all() for matrix, *_ in layers_of(leaky, "gradient", 20))

"""Each claim of the lesson, on its own scene. Restarts are chaotic, so those claims are about many seeds."""

from itertools import pairwise

import numpy as np
import pytest

from lesson_networks import diagnostics, last, trainings
from lesson_numbers import Says
from lesson_steps import over_seeds, runs, scene

LESSON = "restarts-and-the-edge"
says = Says(LESSON)
MANY = range(15)
PERIOD = 400


def test_the_loss_leaps_at_each_restart_and_settles_again():
    leaps = []
    for _, restarts in over_seeds(LESSON, 1, MANY):
        cycles = [restarts.loss[(restarts.step - 1) // PERIOD == cycle] for cycle in range(5)]
        leaps += [cycle.max() / max(before[-1], cycle[-1]) for before, cycle in pairwise(cycles)]
    assert np.mean(np.array(leaps) > 1.05) > 0.85
    assert np.median(leaps) > 1.5


def test_one_long_cycle_usually_ends_lower():
    single, restarts = last(over_seeds(LESSON, 1, MANY), "loss")
    assert np.mean(single < restarts) > 0.5


def test_the_ensemble_usually_beats_the_latest_weights_in_loss_but_not_accuracy():
    results = over_seeds(LESSON, 2, MANY)
    latest, ensemble = last(results, "test_loss")
    assert np.mean(ensemble < latest) > 0.6
    assert ensemble.mean() < latest.mean()
    assert np.median(np.subtract(*last(results, "test_accuracy"))) == pytest.approx(0, abs=0.03)


def test_the_ensemble_takes_the_same_steps_and_beats_its_typical_member():
    latest, ensemble = trainings(LESSON, 2)
    np.testing.assert_allclose(latest.weights[:10], ensemble.weights[:10], atol=1e-4)
    data, model = ensemble.plan.data, ensemble.plan.config.model
    test = slice(data.train, data.size)
    sign = 2 * data.raw_target[test] - 1
    scores = np.array(
        [model.forward(member, data.inputs[test]).output[:, 0] for member in ensemble.checkpoints[-1, 1:]]
    )
    assert len({tuple(member * sign > 0) for member in scores}) == 5
    assert runs(LESSON, 2)[1].test_loss[-1] < 0.95 * np.logaddexp(0, -sign * scores).mean()


def test_the_sharpness_rises_to_the_limit_and_hovers_while_the_loss_falls_unevenly():
    assert diagnostics(LESSON, 3)[0]["sharpness"][0] == says(3, "starts at 10.5")
    limit = says.exactly(3, "= 20")
    assert limit == says.exactly(4, "Was 20") == 2 / runs(LESSON, 3)[0].lr[0].astype(float).round(6)
    for seed in range(4):
        ((run,), (inside,)) = runs(LESSON, 3, seed=seed), diagnostics(LESSON, 3, seed=seed)
        sharpness = inside["sharpness"]
        assert sharpness[0] == pytest.approx(10, abs=2.5)
        assert np.median(sharpness[-10:]) == pytest.approx(limit, rel=0.05)
        assert sharpness.max() < 25
        arrival = inside["step"][np.argmax(sharpness > 19)]
        assert (np.diff(run.loss[run.step < arrival / 2]) < 0).all()
        assert (np.diff(run.loss[run.step >= arrival]) > 0).any()
        assert run.loss[-1] < run.loss[run.step <= arrival].min()


def test_each_rate_ends_at_its_own_limit_and_the_lowest_arrives_last():
    inside = diagnostics(LESSON, 4)
    limits = [run["stability_limit"][-1] for run in inside]
    assert limits == says(4, "40, 20 and 10")
    assert len(inside) == says(4, "three times")
    assert [run["sharpness"][-6:].mean() for run in inside] == pytest.approx(limits, rel=0.15)
    arrivals = [np.argmax(run["sharpness"] > run["stability_limit"]) for run in inside]
    assert arrivals[0] > arrivals[1] > arrivals[2] > 0


def test_from_other_starts_the_lowest_rate_may_level_off_below_its_limit():
    others = [seed for seed in range(4) if seed != scene(LESSON, 4).seed]
    low, middle, high = np.transpose(
        [[np.median(run["sharpness"][-5:]) for run in diagnostics(LESSON, 4, seed=seed)] for seed in others]
    )
    assert middle == pytest.approx(20, rel=0.1)
    assert high == pytest.approx(10, rel=0.1)
    assert 20 < low.min() < 30

import numpy as np
import pytest

import talweg
from talweg.core.stream import finish
from talweg.problems.network.plan import plan_of
from talweg.problems.network.training import training_of

OVERFITS = {"dataset": "moons", "size": 100, "noise": 0.3, "hidden": [32, 32]}


def trained(network, run, steps):
    scene = talweg.load({"network": network, "steps": steps, "runs": [run]})
    return finish(training_of(plan_of(scene, scene.runs[0])).complete())


def assert_ends_at_its_best(training, status):
    validation = training.series()["validation_loss"]
    best = validation[:-1].argmin()
    assert training.ending["status"] == status
    assert validation[-1] == validation[best] < validation[-2]
    np.testing.assert_array_equal(training.weights[-1], training.weights[best])


@pytest.mark.parametrize("patience", [50, 10_000])
def test_early_stopping_ends_at_the_best_weights(patience):
    training = trained(OVERFITS, {"optimizer": "adam", "early_stopping": True, "patience": patience}, 300)
    assert_ends_at_its_best(training, "stopped")
    assert (training.steps[-1] == 300) == (patience > 300)


def test_early_stopping_keeps_the_best_weights_of_a_run_that_diverges():
    run = {"optimizer": "momentum", "momentum": 1.2, "early_stopping": True, "patience": 10_000}
    assert_ends_at_its_best(trained(OVERFITS, run, 300), "diverged")


def test_a_run_that_is_best_at_its_end_was_not_stopped():
    training = trained(OVERFITS, {"optimizer": "sgd", "lr": 0.001, "early_stopping": True}, 5)
    assert training.ending["status"] == "max_steps"


def test_max_norm_holds_for_the_average_that_schedule_free_reports():
    training = trained("moons", {"optimizer": "schedule_free", "max_norm": 1}, 1000)
    layers = [layer for weights in training.weights[1:] for layer in training.plan.config.model.split(weights)]
    assert max(np.linalg.norm(layer["weight"], axis=0).max() for layer in layers) == pytest.approx(1, abs=1e-4)
    loss = training.series()["loss"]
    assert loss[-1] < 1.01 * loss.min() < loss[0] / 2


@pytest.mark.parametrize(("name", "need"), [("shift", "images"), ("stochastic_depth", "residual")])
def test_a_regulariser_that_cannot_apply_is_refused(name, need):
    with pytest.raises(ValueError, match=f"{name}: this needs {need}"):
        talweg.load({"network": "moons", "runs": [{"optimizer": "sgd", name: 0.5}]})

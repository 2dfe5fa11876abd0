import pytest

import talweg


def run_on(network, *runs, **scene):
    return talweg.run({"network": network, "runs": list(runs), **scene}).runs


@pytest.mark.parametrize("dataset", ["spirals", "digits"])
def test_adam_reaches_95_percent(dataset):
    assert min(run_on(dataset, "adam", steps=2000, seed=seed)[0].test_accuracy[-1] for seed in range(5)) >= 0.95


def test_too_many_parameters_for_bfgs_suggests_lbfgs():
    with pytest.raises(ValueError, match=r"up to 1,000 parameters.*lbfgs"):
        run_on("digits", "bfgs")


@pytest.mark.parametrize("optimizer", ["muon", "sam", "lbfgs", "soap"])
def test_it_learns_the_moons(optimizer):
    assert run_on("moons", optimizer, steps=400)[0].accuracy[-1] > 0.93


def test_early_stopping_goes_back_to_the_best_ensemble():
    options = {"schedule": "cyclic", "period": 20, "snapshots": True, "dropout": 0.1, "dropout_test": "monte_carlo"}
    run = run_on(
        {"dataset": "moons", "noise": 1, "size": 60}, {"optimizer": "adam", "early_stopping": True, **options}
    )[0]
    assert run.status == "stopped"
    assert run.validation_loss[-1] == run.validation_loss.min() == run.validation_loss[run.step == run.settled]


def test_newton_solves_a_convex_loss_whose_hessian_is_singular():
    run = run_on("blobs", "newton", steps=20)[0]
    assert run.status == "converged"
    assert run.gradient_norm[-1] < 1e-4


def test_newtons_defaults_train_the_default_network():
    talweg.load({"network": {}, "runs": ["sgd", "momentum", "adam", "newton"]})
    assert run_on({}, "newton", steps=25)[0].test_accuracy[-1] > 0.95

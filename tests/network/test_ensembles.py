import jax.numpy as jnp
import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.model_selection import KFold

import talweg
from talweg.problems.network.members import row_order
from torch_networks import as_module, flat, steps_of, trainings

WAVE = {"dataset": "wave", "size": 100, "hidden": [8]}


def outputs(training, frame=-1):
    """[member, row], of a network with one hidden layer and one output."""
    inputs, found = training.plan.data.inputs[: training.plan.data.size], []
    for weights in training.checkpoints[frame]:
        first, last = training.plan.config.model.split(weights.astype(float))
        found.append((np.tanh(inputs @ first["weight"] + first["bias"]) @ last["weight"] + last["bias"])[:, 0])
    return np.array(found)


def orders(resample, count, rows):
    return [
        np.asarray(row_order(resample, jnp.array(member), jnp.uint32(member), jnp.float32(rows), count, rows))
        for member in range(count)
    ]


def test_members_are_the_runs_of_successive_seeds_and_the_error_splits():
    together, *alone = trainings(
        WAVE, {"ensemble": 3, "dropout": 0.1}, *({"seed": s, "dropout": 0.1} for s in range(3))
    )
    for member, single in enumerate(alone):
        np.testing.assert_allclose(together.checkpoints[:, member], single.weights, atol=2e-4)
    data, last = together.plan.data, {name: values[-1] for name, values in together.series().items()}
    fits, target, x = outputs(together)[:, 80:], data.target[80:100, 0], data.raw_inputs[80:, 0]
    truth = (np.sin(4 * x) + x / 2 - data.raw_target[:80].mean()) / data.raw_target[:80].std()
    assert last["test_loss"] == pytest.approx(np.mean((fits.mean(axis=0) - target) ** 2), rel=1e-4)
    assert last["bias2"] == pytest.approx(np.mean((fits.mean(axis=0) - truth) ** 2), rel=1e-3)
    assert last["noise"] == pytest.approx(np.mean((target - truth) ** 2), rel=1e-4)
    # Krogh and Vedelsby: the average does better than its members by exactly their variance.
    members = [last[f"member_test_loss.{member}"] for member in range(3)]
    assert members == pytest.approx([single.series()["test_loss"][-1] for single in alone], rel=1e-3)
    assert np.mean(members) - last["test_loss"] == pytest.approx(last["variance"], rel=1e-2)


def test_members_rows():
    for order, (train, _) in zip(orders("folds", 4, 20), KFold(4).split(range(20)), strict=True):
        np.testing.assert_array_equal(order[:15], train)
    assert sorted(np.concatenate([order[:5] for order in orders("disjoint", 4, 22)])) == list(range(20))
    first, second = (set(order) for order in orders("bootstrap", 2, 5000))
    assert len(first) / 5000 == pytest.approx(1 - 1 / np.e, abs=0.015)
    assert len(first & second) / 5000 == pytest.approx((1 - 1 / np.e) ** 2, abs=0.02)


def test_folds_are_scored_on_rows_that_they_never_saw():
    scene = {"steps": 300, "batch_size": 500}
    network, run = {"dataset": "moons", "size": 100, "hidden": [8]}, {"ensemble": 4, "resample": "folds", "lr": 0.02}
    [training] = trainings(network, run, **scene)
    [result] = talweg.run({"network": network, "runs": [{"optimizer": "adam", **run}], **scene}).runs
    chance, labels, plan = 1 / (1 + np.exp(-outputs(training))), training.plan.data.raw_target, training.plan
    for member, (_, fold) in enumerate(KFold(4).split(range(80))):
        assert result.fold_loss[-1, member] == pytest.approx(log_loss(labels[fold], chance[member, fold]), abs=1e-4)
        assert result.fold_accuracy[-1, member] == pytest.approx(np.mean((chance[member, fold] > 0.5) == labels[fold]))
    assert result.test_loss[-1] == pytest.approx(log_loss(labels[80:], chance[:, 80:].mean(axis=0)), abs=1e-4)
    brier = np.mean([brier_score_loss(labels[80:], own[80:]) for own in chance])
    assert result.bias2[-1] + result.variance[-1] == pytest.approx(brier, abs=1e-5)
    assert np.isnan(result.noise).all()
    assert result.evaluations[-1] == 1200
    assert "fold_loss_4" in result.columns()

    torch = pytest.importorskip("torch")
    module, (rows, _) = as_module(plan.config.model, plan.starts[2]), list(KFold(4).split(range(80)))[2]
    adam, inputs = torch.optim.Adam(module.parameters(), 0.02), torch.tensor(plan.data.inputs[rows])
    for _ in range(300):
        adam.zero_grad()
        torch.nn.BCEWithLogitsLoss()(module(inputs)[:, 0], torch.tensor(labels[rows]).float()).backward()
        adam.step()
    np.testing.assert_allclose(training.checkpoints[-1, 2], flat(module), atol=2e-3)


def test_boosting_fits_each_member_to_the_residual():
    torch = pytest.importorskip("torch")
    [training] = trainings(WAVE, {"ensemble": 3, "resample": "boosting"}, steps=100)
    plan, residual = training.plan, training.plan.data.target
    for member, steps in enumerate((33, 33, 34)):
        module, before = as_module(plan.config.model, plan.starts[member]), 33 * member
        adam = torch.optim.Adam(module.parameters(), 0.01)
        list(steps_of(plan, module, adam, steps, seed=member, target=residual, first=before))
        np.testing.assert_allclose(training.checkpoints[-1, member], flat(module), atol=1e-4)
        residual = residual - module(torch.tensor(plan.data.inputs)).detach().numpy()
    assert training.series()["loss"][-1] == pytest.approx(np.mean(residual[:80] ** 2), rel=1e-4)
    assert training.ending["status"] == "max_steps"


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"ensemble": 17}, "1 to 16"),
        ({"ensemble": 5, "resample": "folds", "data_size": 4}, "5 training rows"),
        ({"ensemble": 12, "resample": "boosting"}, "12 steps"),
        ({"ensemble": 2, "schedule": "cyclic", "snapshots": True}, "one member"),
    ],
)
def test_what_is_refused(run, words):
    with pytest.raises(ValueError, match=words):
        talweg.load({"network": WAVE, "steps": 10, "runs": [{"optimizer": "adam", **run}]})

import numpy as np
import pytest

import talweg
from torch_networks import as_module, flat, steps_of, trainings

ARMS = {"dataset": "paired_arms", "hidden": [8, 8]}


def test_pretrained_layers_hold_the_other_tasks_features_under_a_new_head():
    from sklearn.linear_model import LogisticRegression

    scratch, pretrained = trainings(ARMS, {}, {"pretrain": "arms"}, steps=1)
    [source] = trainings({**ARMS, "dataset": "arms"}, {}, steps=1, seed=9)
    model, data = scratch.plan.config.model, source.plan.data

    def probe(training):
        features = data.inputs[:500]
        for layer in model.split(training.weights[0])[:-1]:
            features = np.tanh(features @ layer["weight"] + layer["bias"])
        return LogisticRegression().fit(features, data.raw_target).score(features, data.raw_target)

    assert probe(scratch) < 0.7 < 0.95 < probe(pretrained)
    np.testing.assert_array_equal(scratch.weights[0, -9:], pretrained.weights[0, -9:])


@pytest.mark.parametrize("share", [0, 0.1])
def test_frozen_and_slower_layers_match_pytorch(share):
    torch = pytest.importorskip("torch")
    run = {"pretrain": "arms", "freeze": 1, "freeze_rate": share, "weight_decay": 0.01}
    [training] = trainings(ARMS, run, steps=50)
    module = as_module(training.plan.config.model, training.plan.start)
    groups = [{"params": module[0].parameters(), "lr": 0.01 * share}, {"params": module[1:].parameters()}]
    list(steps_of(training.plan, module, torch.optim.Adam(groups, 0.01, weight_decay=0.01), 50))
    np.testing.assert_allclose(training.weights[-1], flat(module), atol=2e-5)
    assert (training.weights[-1, :24] == training.weights[0, :24]).all() == (share == 0)


@pytest.mark.parametrize(
    ("run", "words"),
    [({"pretrain": "digits"}, "64 inputs"), ({"pretrain": "paired_arms"}, "being learnt"), ({"depth": 0}, "has none")],
)
def test_what_is_refused(run, words):
    with pytest.raises(ValueError, match=words):
        talweg.load({"network": ARMS, "runs": [{"optimizer": "adam", "pretrain": "arms", **run}]})

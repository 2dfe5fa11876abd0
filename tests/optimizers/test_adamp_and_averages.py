import numpy as np
import pytest

from support import run_one
from torch_networks import as_module, flat, steps_of, trainings


def test_adamp_on_a_surface_that_ignores_length():
    torch, adamp = pytest.importorskip("torch"), pytest.importorskip("adamp")
    point = torch.tensor([[0.3, 1.0]], dtype=torch.float64, requires_grad=True)
    theirs = adamp.AdamP([point], 0.05, weight_decay=0.1)
    for _ in range(40):
        theirs.zero_grad()
        (point[0, 1] / point.norm()).backward()
        theirs.step()
    ours, adam = (
        run_one("y / sqrt(x^2 + y^2)", name, [0.3, 1], 40, lr=0.05, weight_decay=0.1) for name in ("adamp", "adamw")
    )
    np.testing.assert_allclose(ours.path[-1], point.detach()[0], atol=1e-8)
    assert np.abs(ours.path[-1] - adam.path[-1]).max() > 0.05


def test_adamp_on_a_network_with_elu():
    adamp = pytest.importorskip("torch") and pytest.importorskip("adamp")
    # With so high a threshold, some steps project each unit, some a whole layer, and some nothing.
    options = {"lr": 0.02, "delta": 0.9, "weight_decay": 0.1}
    [training] = trainings({"dataset": "moons", "activation": "elu"}, {"optimizer": "adamp", **options}, steps=40)
    ends = []
    for delta in (0.9, 0):
        module = as_module(training.plan.config.model, training.plan.start)
        list(steps_of(training.plan, module, adamp.AdamP(module.parameters(), **options | {"delta": delta}), 40))
        ends.append(np.abs(training.weights[-1] - flat(module)).max())
    assert ends[0] < 1e-4 < 0.01 < ends[1]


def test_the_exponential_average_with_leaky_relu():
    torch = pytest.importorskip("torch")
    run, averaging = {"average": True, "average_decay": 0.9}, torch.optim.swa_utils
    [training] = trainings({"dataset": "moons", "activation": "leaky_relu"}, run, steps=40)
    module = as_module(training.plan.config.model, training.plan.start)
    average = averaging.AveragedModel(module, multi_avg_fn=averaging.get_ema_multi_avg_fn(0.9))
    average.update_parameters(module)
    for _ in steps_of(training.plan, module, torch.optim.Adam(module.parameters(), 0.01), 40):
        average.update_parameters(module)
    np.testing.assert_allclose(training.weights[-1], flat(average), atol=1e-5)


def test_the_exponential_average_on_a_surface():
    run = run_one("bowl", "sgd", steps=20, average=True, average_decay=0.8)
    shares = np.append(0.8**20, 0.2 * 0.8 ** np.arange(19, -1, -1))
    np.testing.assert_allclose(run.average_path[-1], shares @ run.path)

"""A run's network in PyTorch, on the run's own data, first weights and batches."""

import numpy as np
import pytest

import talweg
from talweg.core.stream import finish
from talweg.problems.network.plane import trained
from talweg.problems.network.seeding import batches


def trainings(network, *runs, **keys):
    scene = talweg.load({"network": network, "runs": [{"optimizer": "adam", **run} for run in runs], **keys})
    return [finish(trained(scene, run)) for run in scene.runs]


def as_module(model, weights):
    torch = pytest.importorskip("torch")
    nn, layers = torch.nn, []
    for layer in model.split(weights):
        linear = nn.Linear(*layer["weight"].shape)
        linear.load_state_dict({"weight": torch.tensor(layer["weight"].T), "bias": torch.tensor(layer["bias"])})
        layers += [linear, {"tanh": nn.Tanh, "leaky_relu": nn.LeakyReLU, "elu": nn.ELU}[model.activation]()]
    return nn.Sequential(*layers[:-1])


def flat(module):
    return np.concatenate([each.detach().numpy().T.ravel() for each in module.parameters()])


def steps_of(plan, module, optimizer, steps, seed=None, target=None, first=0):
    """Trains on squared error, or on two classes, and yields after each step."""
    torch = pytest.importorskip("torch")
    inputs, target = (
        torch.tensor(plan.data.inputs),
        torch.tensor(plan.data.target[:, -1:] if target is None else target),
    )
    loss = torch.nn.BCEWithLogitsLoss() if plan.config.model.classes else torch.nn.MSELoss()
    size = int(plan.values["batch_size"])
    for rows in batches(plan.seed if seed is None else seed, plan.data.train, size, first, first + steps).tolist():
        optimizer.zero_grad()
        loss(module(inputs[rows]), target[rows]).backward()
        optimizer.step()
        yield

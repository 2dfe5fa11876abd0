"""PyTorch's optimizers in the loop that a researcher would write."""

import random
import warnings

import numpy as np
import torch

START = [-1.2, 1.0]


def rosenbrock(point):
    return (1 - point[0]) ** 2 + 100 * (point[1] - point[0] ** 2) ** 2


def by_hand(make, loss_of, start, steps, closure=False, graph=False, after_step=None, seed=0):
    """The flat point after each step. `make` is given the list of parameters."""
    for sow in (torch.manual_seed, np.random.seed, random.seed):
        sow(seed)
    point = torch.nn.Parameter(torch.tensor(start, dtype=torch.float64))
    optimizer, path = make([point]), [np.ravel(start)]
    has_modes = hasattr(optimizer, "eval")

    def backward():
        optimizer.zero_grad()
        with warnings.catch_warnings(action="ignore"), torch.enable_grad():
            (loss := loss_of(point)).backward(create_graph=graph)
        return loss

    for _ in range(steps):
        if has_modes:
            optimizer.train()
        backward()
        optimizer.step(backward) if closure else optimizer.step()
        if after_step:
            after_step(optimizer)
        if has_modes:
            optimizer.eval()
        path.append(point.detach().numpy().ravel().copy())
    return np.array(path)

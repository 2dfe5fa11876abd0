"""Writes matrix_methods.json, from other packages' optimizers. It needs torch, pytorch-optimizer and optax-shampoo.

optax-shampoo is Google's distributed_shampoo, and pytorch-optimizer has a port of the SOAP authors' soap.py.
Under today's JAX, optax-shampoo's `matrix_inverse_pth_root` needs the `True` in its `init_state` written as 1.0.
"""

import json
from importlib.metadata import version
from pathlib import Path

import jax
import numpy as np
import optax
import torch
from optax_shampoo.distributed_shampoo import GraftingType, distributed_shampoo
from pytorch_optimizer import SOAP

# optax-shampoo still uses the old names.
jax.tree_map, jax.tree_flatten, jax.tree_unflatten = jax.tree.map, jax.tree.flatten, jax.tree.unflatten

STEPS = 12
random = np.random.RandomState(0)
# The loss is ½‖A W B − C‖² + ¼ Σ b⁴. Each side of W is at most one longer than its rank, so its axes are unique.
PROBLEM = {name: random.randn(*shape).round(2) for name, shape in {"A": (5, 3), "B": (4, 6), "C": (5, 6)}.items()}
START = {"W": random.randn(3, 4).round(2), "b": random.randn(4).round(2)}


def gradient(params):
    a, b, c = PROBLEM.values()
    return {"W": a.T @ (a @ params["W"] @ b - c) @ b.T, "b": params["b"] ** 3}


def shampoo(lr, graft, interval, eps):
    rule = distributed_shampoo(
        lr,
        block_size=128,
        beta2=1.0,
        matrix_epsilon=eps,
        start_preconditioning_step=0,
        preconditioning_compute_steps=interval,
        best_effort_shape_interpretation=False,
        graft_type=GraftingType[graft.upper()],
        nesterov=False,
    )
    params = jax.tree.map(np.float32, START)
    state, update = rule.init(params), jax.jit(rule.update)
    for _ in range(STEPS):
        step, state = update(jax.tree.map(np.float32, gradient(params)), state, params)
        params = optax.apply_updates(params, step)
    return params


def soap(lr, beta1, beta2, interval, weight_decay):
    params = {name: torch.tensor(value, requires_grad=True) for name, value in START.items()}
    rule = SOAP(params.values(), lr, (beta1, beta2), weight_decay=weight_decay, precondition_frequency=interval)
    for _ in range(STEPS):
        for name, slope in gradient({name: value.detach().numpy() for name, value in params.items()}).items():
            params[name].grad = torch.tensor(slope)
        rule.step()
    return {name: value.detach().numpy() for name, value in params.items()}


RUNS = [
    (shampoo, {"lr": 0.001, "graft": "sgd", "interval": 1, "eps": 1e-3}),
    (shampoo, {"lr": 0.05, "graft": "adagrad", "interval": 3, "eps": 1e-3}),
    (soap, {"lr": 0.05, "beta1": 0.95, "beta2": 0.95, "interval": 10, "weight_decay": 0}),
    (soap, {"lr": 0.1, "beta1": 0.8, "beta2": 0.7, "interval": 2, "weight_decay": 0.3}),
]
cases = {
    "versions": {name: version(name) for name in ("optax-shampoo", "pytorch-optimizer")},
    "steps": STEPS,
    "problem": PROBLEM,
    "start": START,
    "runs": [{"optimizer": rule.__name__, "options": options, "end": rule(**options)} for rule, options in RUNS],
}
Path(__file__).with_name("matrix_methods.json").write_text(
    json.dumps(cases, default=lambda array: array.tolist()) + "\n"
)

"""Training 2-8-8-1 for 1,000 steps at batch 32, against PyTorch and a bare jitted scan."""

import time
from itertools import count
from unittest import mock

import jax
import numpy as np
import optax
import torch
from timing import median_seconds, no_programs_on_disk, report

import talweg
from talweg.core import programs
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.problems.network import padding
from talweg.problems.network.padding import likely_networks

RANDOM = np.random.default_rng(0)
X = RANDOM.standard_normal((1000, 32, 2), np.float32)
Y = (X[..., :1] > 0).astype(np.float32)
# A new rate each time, so that nothing comes from the cache of trainings.
RATES = (0.01 + 1e-6 * index for index in count())


def scene(*optimizers: str, ensemble: int = 1) -> dict[str, object]:
    runs = [{"optimizer": name, "lr": next(RATES), "ensemble": ensemble} for name in optimizers]
    return {"network": {"dataset": "spirals", "hidden": [8, 8]}, "steps": 1000, "runs": runs}


def pytorch() -> None:
    nn = torch.nn
    net = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 1))
    adam = torch.optim.Adam(net.parameters(), 0.01)
    for x, y in zip(torch.tensor(X), torch.tensor(Y), strict=True):
        adam.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(net(x), y).backward()
        adam.step()


@jax.jit
def bare_scan(layers: optax.Params) -> object:
    adam = optax.adam(0.01)

    def loss(layers: optax.Params, x: jax.Array, y: jax.Array) -> jax.Array:
        for weight, bias in layers[:-1]:
            x = jax.nn.tanh(x @ weight + bias)
        return optax.sigmoid_binary_cross_entropy(x @ layers[-1][0] + layers[-1][1], y).mean()

    def step(carry: tuple, batch: tuple) -> tuple:
        update, state = adam.update(jax.grad(loss)(carry[0], *batch), carry[1])
        return (optax.apply_updates(carry[0], update), state), None

    return jax.lax.scan(step, (layers, adam.init(layers)), (X, Y))


def first_curve(hidden: list[int], activation: str) -> float:
    """With no program in memory."""
    programs._programs.clear()
    given = {
        "network": {"hidden": hidden, "activation": activation},
        "runs": [{"optimizer": "adam", "lr": next(RATES)}],
    }
    began = time.perf_counter()
    next(items(perform("paths", given, {})))
    return time.perf_counter() - began


def unseen_networks() -> None:
    for likely in likely_networks():
        talweg.run(likely)
    random = np.random.default_rng(1)
    names = ("relu", "tanh", "gelu", "sigmoid", "elu", "leaky_relu")
    networks = [(random.integers(2, 33, depth).tolist(), name) for depth, name in enumerate(names, 1)]
    scenes = [{"hidden": hidden, "activation": name} for hidden, name in networks]

    def warm() -> float:
        runs = (lambda own=own: talweg.run(scene("adam") | {"network": own}) for own in scenes)
        return sum(median_seconds(run, 5) for run in runs)

    shared, padded = np.median([first_curve(*each) for each in networks]), warm()
    with no_programs_on_disk(), mock.patch.object(padding, "shared_form", padding.Form):
        alone, exact = np.median([first_curve(*each) for each in networks]), warm()
    figures = f"{shared / alone:.2f}× the time ({shared:.2f} s)"
    report("Another shape's first curve, against compiling for it", figures, "0.1×", shared < alone / 10)
    report("Those networks once warm, against programs of their own", f"{padded / exact:.2f}× the time")


torch.set_num_threads(1)
start = [(RANDOM.standard_normal(s, np.float32), np.zeros(s[1], np.float32)) for s in ((2, 8), (8, 8), (8, 1))]
ours = median_seconds(lambda: talweg.run(scene("adam")), 21)
eight = median_seconds(lambda: talweg.run(scene("adam", ensemble=8)), 21)
scan = median_seconds(lambda: jax.block_until_ready(bare_scan(start)), 21)
loop = median_seconds(pytorch, 3)
race = median_seconds(lambda: list(perform("landscape", scene("sgd", "momentum", "rmsprop", "adam"), {})), 5)
report("One run, against PyTorch", f"{loop / ours:.0f}× as fast ({ours * 1e3:.1f} ms)", "20×", loop / ours >= 20)
report("One run, against a bare scan", f"{ours / scan:.2f}× the time", "2.5×", ours / scan <= 2.5)
report("An ensemble of eight, against one run", f"{eight / ours:.2f}× the time", "4×", eight / ours < 4)
report("Four runs and their landscape, against one in PyTorch", f"{race / loop:.2f}× the time", "1×", race < loop)
trained = scene("adam")
diagram, tiles = (
    median_seconds(lambda job=job: list(perform(job, trained, {})), 5) for job in ("diagram", "predictions")
)
report("A run's diagram, against its decision boundaries", f"{diagram / tiles:.2f}× the time ({diagram * 1e3:.0f} ms)")
unseen_networks()
